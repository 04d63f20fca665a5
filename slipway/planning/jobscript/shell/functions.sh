# What apps' scripts may call, under the names that Open OnDemand gave them.
source_helpers() {
  # random_number LOWEST HIGHEST
  random_number() { shuf -n 1 -i "$1-$2"; }

  # port_used [HOST:]PORT
  port_used() {
    local name=localhost
    if [[ $1 == ?*:* ]]; then name=${1%:*}; fi
    (: <> "/dev/tcp/$name/${1##*:}") 2> /dev/null
  }

  # find_port [HOST [LOWEST [HIGHEST]]]
  find_port() {
    local lowest=${2:-@min_port@} highest=${3:-@max_port@} candidate
    for candidate in $(shuf -n 2000 -i "$lowest-$highest"); do
      # A port that an outgoing connection holds does not answer, but cannot be bound either.
      if ! grep -qsE "^ *[0-9]+: [0-9A-F]+:$(printf %04X "$candidate") " /proc/net/tcp{,6} &&
        ! port_used "${1:-localhost}:$candidate"; then
        echo "$candidate"
        return
      fi
    done
    echo "No port from $lowest to $highest is free. Widen min_port and max_port." >&2
    return 1
  }

  # wait_until_port_used [HOST:]PORT [SECONDS]; it gives up at once if the app's script fails.
  wait_until_port_used() {
    local deadline=$((SECONDS + ${2:-30}))
    until port_used "$1"; do
      ((SECONDS < deadline)) || return 1
      if [[ ${SCRIPT_PID:-} ]] && ! kill -0 "$SCRIPT_PID" 2> /dev/null; then
        wait "$SCRIPT_PID" 2> /dev/null || return 1
      fi
      sleep 0.2
    done
  }

  # create_passwd [LENGTH]
  create_passwd() (
    { set +x +o pipefail; } 2> /dev/null
    LC_ALL=C tr -dc '[:alnum:]' < /dev/urandom 2> /dev/null | head -c "${1:-@password_size@}"
  )

  export -f random_number port_used find_port wait_until_port_used create_passwd
}
export -f source_helpers
