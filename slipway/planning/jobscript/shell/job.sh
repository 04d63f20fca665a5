#!@shell@
@header@

@exports@@markers@
rm -f @connection@ @ended@
mark @started@ "${SLURM_JOB_ID:-${PBS_JOBID:-${LSB_JOBID:-${JOB_ID:-}}}}"
trap 'mark_end $?' EXIT
trap 'exit 143' TERM

@body@
@footer@
