# Stands where the portal expects sbatch, and brings about the fault that the job's comment names.
# $real is Slurm's own sbatch.

kill_worker() {
  # If the worker died before this script began, the parent is some other process.
  grep -qx "$PPID" "$portal"/worker-?.pid && kill -KILL "$PPID"
}

case "$*" in
  *fault:kill-before*) kill_worker; exit 1 ;;
  *fault:kill-during*) kill_worker; sleep 1 ;;
  *fault:kill-after*) "$real" "$@"; kill_worker; exit ;;
  *fault:kill-and-land-late*) kill_worker; sleep "$late" ;;
  *fault:cancel-during*) sleep 2 ;;
esac
exec "$real" "$@"
