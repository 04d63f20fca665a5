  local cgroup_time=

  # find_cgroup CONTROLLER sets `group` to the folder of a cgroup that holds this job alone, and
  # `leaf` to that of the job's shell.
  find_cgroup() {
    local controllers path name pid
    leaf=
    while IFS=: read -r _ controllers path; do
      if [[ ,$controllers, == *,$1,* ]]; then leaf=/sys/fs/cgroup/$1$path && break; fi
      [[ $controllers ]] || leaf=/sys/fs/cgroup$path
    done < /proc/self/cgroup
    # One that is named after the job also holds its other steps on this node.
    for name in ${SLURM_JOB_ID:+"job_$SLURM_JOB_ID"} ${PBS_JOBID:+"$PBS_JOBID"}; do
      if [[ $leaf/ == */"$name"/* ]]; then
        group=$leaf/ && group=${group%%/"$name"/*}/$name
        return 0
      fi
    done
    group=$leaf
    [[ -r $group/cgroup.procs ]] && ! compgen -G "$group/*/cgroup.procs" || return 1
    name=
    while read -r pid; do
      [[ ${born[pid]} || $pid == "$sampler" || $pid == "$gpu_query" ]] || return 1
      name=$pid
    done < "$group/cgroup.procs"
    [[ $name ]]
  }

  # sum_of FILE KEY... sets `sum`, and fails if the file has none of the keys.
  sum_of() {
    local i
    local -a words=()
    sum=
    read -rd '' -a words < "$1" # in one piece, as in measure_memory
    for ((i = 0; i < ${#words[@]}; i += 2)); do
      if [[ " ${*:2} " == *" ${words[i]} "* ]]; then ((sum += words[i + 1])); fi
    done
    [[ $sum ]]
  }

  measure_cgroup_cpu() {
    local group leaf sum before=$cgroup_time
    cgroup_time=
    find_cgroup cpuacct || return
    if read -r sum < "$group/cpuacct.usage"; then
      cgroup_time=$((sum / 10000000))
    elif sum_of "$group/cpu.stat" usage_usec; then
      cgroup_time=$((sum / 10000))
    fi
    if [[ $before && $cgroup_time ]] && ((cgroup_time >= before)); then
      used=$((cgroup_time - before))
    fi
  }

  # The page cache is left out. Shared memory is not, since the kernel cannot drop it.
  measure_cgroup_memory() {
    local group leaf sum
    find_cgroup memory || return
    if [[ -e $group/memory.oom_control ]]; then
      sum_of "$group/memory.stat" total_rss total_shmem || return
      memory=$((sum / 1024))
      sum_of "$leaf/memory.oom_control" oom_kill && kills=$sum
      sum_of "$group/memory.stat" hierarchical_memory_limit
    else
      sum_of "$group/memory.stat" anon shmem || return
      memory=$((sum / 1024))
      sum_of "$group/memory.events" oom_kill && kills=$sum
      read -r sum < "$group/memory.max" || sum=
    fi
    if [[ $sum =~ ^[1-9][0-9]{3,14}$ ]]; then limit=$((sum / 1024)); fi
  }
