  # By process id, for the job's own: when it began, its parent, its CPU time, and that of the
  # children which it has waited for.
  local -a born=([$$]=new) parents=() own_times=() child_times=() owed=()

  # Sets `fields` to those of proc(5) that follow the name, so the state is the first.
  read_stat() {
    local text=
    read -rd '' text < "/proc/$1/stat"
    fields=(${text##*) })
    ((${#fields[@]} > 25))
  }

  # Only processes that are new since the last sample are read, so a crowded node costs little.
  find_processes() {
    local before=$listed path pid relative fields found=1
    local -a relatives=() environments=()
    printf -v listed '%s\n' /proc/[0-9]*
    for path in $(printf %s "$listed" | grep -vxFf <(printf %s "$before")); do
      pid=${path#/proc/}
      read_stat "$pid" && ((pid != sampler && fields[1] != sampler)) || continue
      relatives[pid]=${fields[*]:1:3} # its parent, and the leaders of its group and session
      if [[ -O $path ]]; then environments+=("$path/environ"); fi
    done
    if ((${#environments[@]})); then
      for path in $(grep -lzsxF "SLIPWAY_JOB_TAG=$SLIPWAY_JOB_TAG" "${environments[@]}"); do
        pid=${path//[^0-9]/}
        belongs_to_another_job "$path" || born[pid]=${born[pid]:-new}
      done
    fi
    while ((found)); do
      found=0
      for pid in "${!relatives[@]}"; do
        for relative in ${relatives[pid]}; do
          if [[ ${born[relative]} && ! ${born[pid]} ]]; then born[pid]=new found=1; fi
        done
      done
    done
  }

  # Adds to `used` and `memory`, and lists in `sharing` the processes that may share their pages.
  measure_processes() {
    local pid heir fields
    local -a gone=() reaped=() debts=()
    local -A first_with_stack=()
    for pid in "${!born[@]}"; do
      if ! read_stat "$pid" || [[ ${born[pid]} != new && ${born[pid]} != "${fields[19]}" ]]; then
        gone[pid]=1
        continue
      fi
      born[pid]=${fields[19]} parents[pid]=${fields[1]}
      ((used += fields[11] + fields[12] - own_times[pid], own_times[pid] = fields[11] + fields[12]))
      ((reaped[pid] = fields[13] + fields[14] - child_times[pid], child_times[pid] += reaped[pid]))
      measure_memory "$pid" "${fields[25]}"
    done
    # The time of a process that ends passes to its parent, which is how short ones are seen.
    # What was counted while it lived is taken off there, now or at the next sample.
    for pid in "${!gone[@]}"; do
      heir=${parents[pid]:-0}
      for _ in "${!gone[@]}"; do ((gone[heir])) && heir=${parents[heir]:-0} || break; done
      ((debts[heir] += own_times[pid] + child_times[pid]))
    done
    for pid in "${!reaped[@]}"; do
      ((reaped[pid] -= reaped[pid] < owed[pid] ? reaped[pid] : owed[pid]))
      ((reaped[pid] -= debts[pid], used += reaped[pid] > 0 ? reaped[pid] : 0))
      ((owed[pid] = reaped[pid] < 0 ? -reaped[pid] : 0))
    done
    for pid in "${!gone[@]}"; do
      unset "born[pid]" "parents[pid]" "own_times[pid]" "child_times[pid]" "owed[pid]"
    done
  }

  # measure_memory PID STACK leaves out mapped files, which the kernel can drop.
  measure_memory() {
    local text= high size files shared twin=${first_with_stack[$2]} n='[^0-9]+([0-9]+)'
    # In one piece: the kernel writes the file anew for each `read`, and its lines shift.
    read -rd '' text < "/proc/$1/status"
    [[ $text =~ VmHWM:$n\ kB.VmRSS:$n(\ kB.RssAnon:$n$n$n)? ]] || return 0
    high=${BASH_REMATCH[1]} size=${BASH_REMATCH[2]}
    files=${BASH_REMATCH[5]:-0} shared=${BASH_REMATCH[6]:-0}
    # The kernel's high-water mark shows a peak that came and went between two samples.
    ((sizes[$1] = size - files, memory += size - files, high - files > peak)) && peak=$((high - files))
    # A fork has its stack where its parent has.
    if [[ $twin ]]; then sharing[twin]=1 sharing[$1]=1; else first_with_stack[$2]=$1; fi
    if ((shared > 1024)); then sharing[$1]=1; fi
  }

  # The kernel walks through all of a process's pages to answer this, so few are asked.
  count_shared_pages_once() {
    local pid text share
    for pid in "${!sharing[@]}"; do
      ((sizes[pid] > 1024 && !ending)) || continue
      text=
      read -rd '' text < "/proc/$pid/smaps_rollup"
      if [[ $text =~ Pss_Anon:\ *([0-9]+).*Pss_Shmem:\ *([0-9]+) ]]; then
        share=$((BASH_REMATCH[1] + BASH_REMATCH[2]))
      elif ! share=$(awk '/^Pss:/ { n += $2 } END { printf "%.0f", n }' "/proc/$pid/smaps"); then
        [[ -e /proc/$pid ]] && continue
        share=0
      fi
      if ((share < sizes[pid])); then ((memory -= sizes[pid] - share)); fi
    done
    # The job's end waits for no such walk, so the last sample repeats the one before.
    if ((ending && ${#sharing[@]})); then memory=$last_memory; fi
    last_memory=$memory
  }
  local last_memory=0
