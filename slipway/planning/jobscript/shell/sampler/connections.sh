  # The portal knows how many connections its proxy holds, so any more are direct ones.
  local connections=0 connected= most_connections=0 counts_of_fewer=0

  # Sets `connections` to those on the app's ports that have lasted since the last count.
  count_connections() {
    local key value ports= listing own peer before=$connected count=0
    connected= connections=null
    while read -r key value; do
      [[ $key == *[Pp][Oo][Rr][Tt]*: && $value =~ ^[0-9]{1,5}$ ]] || continue
      printf -v ports '%s|%04X' "$ports" $((10#$value))
    done < "@connection@"
    [[ $ports ]] || return
    # State 01 is an established connection.
    listing=$(grep -hsE "^ *[0-9]+: [0-9A-F]+:(${ports#|}) [0-9A-F:]+ 01 " /proc/net/tcp{,6})
    if (($? > 2)) || [[ ! -r /proc/net/tcp ]]; then return; fi
    while read -r _ own peer _; do
      [[ $peer ]] || continue
      connected+=" $own-$peer "
      [[ $before != *" $own-$peer "* ]] || ((++count))
    done <<< "$listing"
    # One may come and go between two readings of the file, so its end counts as work. It has a
    # few samples in which to come back, as a page's does after a break.
    if ((count >= most_connections || ++counts_of_fewer > 3)); then
      ((count >= most_connections)) || worked=$clock
      most_connections=$count counts_of_fewer=0
    fi
    connections=$most_connections
  }
