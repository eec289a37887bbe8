#!/usr/bin/env bash
# The batch script of every job that warpsweep-slurm submits.
#
# usage: job.sh SETUP_FILE|'' VERDICT_FILE|'' PROGRAM WORDS...
#
# Only the merge job has a verdict file, which holds an exit status and then the lines that explain it.
readonly warpsweep_setup=$1 warpsweep_verdict=$2 warpsweep_command=("${@:3}")
set --
trap 'export WARPSWEEP_WARNED=1' USR1

# Without a limit on its cores, a task would start a thread for each of the node's.
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}}

# The program takes the place of this shell, since Slurm sends the warning of a time limit to that alone.
warpsweep_start() { exec "${warpsweep_command[@]}"; }

if [[ -z $warpsweep_verdict ]]; then
  # shellcheck disable=SC1090 # It is the user's.
  [[ -z $warpsweep_setup ]] || source "$warpsweep_setup" || export WARPSWEEP_SETUP_FAILED=1
  warpsweep_start
fi

# The rows are usually merged already, and the copy of the program may be gone.
if [[ -s $warpsweep_verdict ]]; then
  mapfile -t warpsweep_lines <"$warpsweep_verdict"
  printf '%s\n' "${warpsweep_lines[@]:1}"
  exit "${warpsweep_lines[0]}"
fi

# The program may need the set-up's libraries. But a set-up that is written for tasks may end the shell here, for
# want of a GPU or a task's number.
if [[ -n $warpsweep_setup ]]; then
  # shellcheck disable=SC1090
  (source "$warpsweep_setup"; warpsweep_start)
  warpsweep_status=$?
  [[ ! -s $warpsweep_verdict ]] || exit "$warpsweep_status"
fi
warpsweep_start
