# The sampler writes what the job uses on this node to @usage@, for the session's card.
# It runs in a subshell of its own, so none of its names reach the app.
# Times are in hundredths of a second, as /proc gives them, and memory is in kB.
run_sampler() {
@processes@
@cgroup@
@gpus@
@connections@
  read_clock() {
    read -r clock _ < /proc/uptime
    clock=$((10#${clock/./}))
  }

  # The chart's points cover the whole run: when there are 96, each pair becomes one.
  add_point() {
    local i
    if ((in_last_point >= per_point)); then
      in_last_point=0
      if ((++last_point == 96)); then
        for ((i = 0; i < 48; i++)); do
          totals[i]=${totals[2 * i + 1]}
          highs[i]=$((highs[2 * i] > highs[2 * i + 1] ? highs[2 * i] : highs[2 * i + 1]))
        done
        last_point=48 per_point=$((per_point * 2))
      fi
    fi
    ((in_last_point++ && highs[last_point] >= memory)) || highs[last_point]=$memory
    totals[last_point]="$((clock - began)),$cpu,$gpu_time"
  }

  sample() {
    local used=0 memory=0 limit= kills= span
    local -a sharing=() sizes=()
    find_processes
    read_clock
    measure_processes
    measure_cgroup_cpu
    measure_cgroup_memory || count_shared_pages_once
    ((ending)) || read_gpus
    span=$((clock > sampled ? clock - sampled : 1)) sampled=$clock
    ((cpu += used, gpu_time += span * gpu_sum / 100, peak = memory > peak ? memory : peak))
    # The last span may be too short for the clock's ticks to give a rate.
    if ((span >= 90)); then
      cores=$((100 * used / span))
      ((cores <= ${peak_cores:--1})) || peak_cores=$cores
    fi
    # Work is a twentieth of a core, or any use of a GPU. A GPU that was not seen may have worked.
    if ((20 * used >= span || gpu_sum || (${#gpus[@]} && !gpu_count))); then
      worked=$clock connections=0 connected= most_connections=0
    else
      count_connections
    fi
    add_point
    write_usage
  }

  write_usage() {
    local i points= gpu=null
    for ((i = 0; i <= last_point; i++)); do points+=",[${totals[i]},${highs[i]}]"; done
    ((gpu_count == 0)) || gpu=$((gpu_sum / gpu_count))
    {
      printf '{"at":%(%s)T,"is_last":%s,"quiet":%s,' -1 "$ending" $((clock - worked)) &&
        printf '"cpu":%s,"peak_cpu":%s,' "${cores:-null}" "${peak_cores:-null}" &&
        printf '"memory":%s,"peak_memory":%s,' "$memory" "$peak" &&
        printf '"memory_limit":%s,"memory_kills":%s,' "${limit:-null}" "${kills:-0}" &&
        printf '"connections":%s,' "$connections" &&
        printf '"gpu":%s,"gpus":%s,"points":[%s]}\n' "$gpu" "$gpus_seen" "${points#,}"
    } > ".@usage@" && mv -f ".@usage@" "@usage@"
  }

  # rest SECONDS waits longer, up to five minutes, while samples cost over 25 ms each.
  # At one in ten seconds, that is a quarter of a percent of a core.
  rest() {
    local due fields
    read_stat "$sampler"
    due=$((began + 40 * seconds * (fields[11] + fields[12] + fields[13] + fields[14] - 10)))
    ((due = due < clock + $1 * 100 ? clock + $1 * 100 : due > clock + 30000 ? clock + 30000 : due))
    while ((!ending && clock + 10 < due)); do
      # A job that is killed outright cannot stop its sampler.
      kill -0 $$ || ending=1
      sleep $((due - clock > 150 ? 2 : 1)) &
      nap=$!
      ((ending)) && kill -KILL "$nap"
      wait "$nap"
      (($? != 126 && $? != 127)) || ending=1 # without `sleep`, this loop would spin
      nap=
      read_clock
    done
  }

  local sampler=$BASHPID ending=0 nap= clock began sampled worked cpu=0 cores= peak_cores= peak=0
  local gpu_time=0 last_point=0 in_last_point=0 per_point=1
  local -a totals=() highs=()
  trap '' HUP INT USR1 USR2
  trap 'ending=1; kill -KILL $nap' TERM
  trap 'kill -KILL $nap $gpu_query' EXIT
  read_clock || return
  began=$clock sampled=$clock worked=$clock
  measure_cgroup_cpu
  ask_gpus
  rest $((seconds < 4 ? seconds : 4))
  until ((ending)); do
    sample
    ask_gpus
    rest "$seconds"
  done
  sample
}

# Prints the sampler's process id. It is no child of the job's shell, so `wait` ignores it.
start_sampler() {
  { set +efuxC +o pipefail; } 2> /dev/null
  trap - ERR DEBUG
  local IFS=$' \t\n' LC_ALL=C seconds=@seconds@ listed
  rm -f "@usage@"
  ((seconds)) || return 0
  export -n SLIPWAY_JOB_TAG
  printf -v listed '%s\n' /proc/[0-9]*
  run_sampler < /dev/null &> /dev/null &
  echo $!
}
sampler_pid=$(start_sampler 2> /dev/null) || true
unset -f run_sampler start_sampler
