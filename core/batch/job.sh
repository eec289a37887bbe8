#!/usr/bin/env bash
# The batch script of every job that warpsweep-slurm submits.
#
# usage: job.sh SETUP_FILE|'' PROGRAM WORDS...
#
# The program takes the place of this shell, since Slurm sends the warning of a time limit to that alone.
readonly warpsweep_setup=$1 warpsweep_command=("${@:2}")
set --
trap 'export WARPSWEEP_WARNED=1' USR1

# Without a limit on its cores, a task would start a thread for each of the node's.
export OMP_NUM_THREADS=${OMP_NUM_THREADS:-${SLURM_CPUS_PER_TASK:-${SLURM_CPUS_ON_NODE:-1}}}

# shellcheck disable=SC1090 # It is the user's.
[[ -z $warpsweep_setup ]] || source "$warpsweep_setup" || export WARPSWEEP_SETUP_FAILED=1
exec "${warpsweep_command[@]}"
