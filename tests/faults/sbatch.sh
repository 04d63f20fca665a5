# Stands where the portal expects sbatch, and brings about the fault that the job's comment names.
# $real is Slurm's own sbatch, and the parent is the worker that the fault test started.
case "$*" in
  *fault:kill-before*) kill -KILL "$PPID"; exit 1 ;;
  *fault:kill-during*) kill -KILL "$PPID"; sleep 1 ;;
  *fault:kill-after*) "$real" "$@"; kill -KILL "$PPID"; exit ;;
  *fault:kill-and-land-late*) kill -KILL "$PPID"; sleep "$late" ;;
  *fault:cancel-during*) sleep 2 ;;
esac
exec "$real" "$@"
