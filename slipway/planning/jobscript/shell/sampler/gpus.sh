  # The scheduler names the job's GPUs here, by number or by UUID. nvidia-smi ignores it.
  local -a gpus=()
  case $CUDA_VISIBLE_DEVICES in
    '' | -1 | NoDevFiles) ;;
    *) IFS=', ' read -ra gpus <<< "$CUDA_VISIBLE_DEVICES" ;;
  esac
  local gpu_query= gpu_sum=0 gpu_count=0 gpus_seen=0

  # nvidia-smi can hang, so it runs while the sampler rests, and never twice at once.
  ask_gpus() {
    [[ ${#gpus[@]} != 0 && ! $gpu_query ]] || return
    exec 9< <(exec nvidia-smi --query-gpu=index,uuid,utilization.gpu --format=csv,noheader,nounits)
    gpu_query=$!
  }

  # Sets `gpu_sum` and `gpu_count`, which stay 0 unless each of the job's GPUs gave a figure.
  read_gpus() {
    local rows row gpu sum=0 count=0
    gpu_sum=0 gpu_count=0
    [[ $gpu_query ]] && ! kill -0 "$gpu_query" || return
    gpu_query=
    IFS=$'\n' read -rd '' -t 1 -u 9 -a rows
    for row in "${rows[@]}"; do
      [[ $row =~ ^([0-9]+),\ (GPU-[^,]+),\ ([0-9]{1,3})$ ]] || continue
      for gpu in "${gpus[@]}"; do
        # Where a job sees only its own GPUs, nvidia-smi numbers them anew.
        if [[ $gpu == "${BASH_REMATCH[1]}" || ($gpu == GPU-* && ${BASH_REMATCH[2]} == "$gpu"*) ||
          ($gpu != *[^0-9]* && ${#rows[@]} == "${#gpus[@]}") ]]; then
          ((sum += 10#${BASH_REMATCH[3]}, count += 1))
          break
        fi
      done
    done
    if ((count == ${#gpus[@]})); then gpu_sum=$sum gpu_count=$count gpus_seen=$count; fi
  }
