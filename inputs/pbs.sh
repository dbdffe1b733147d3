#!/usr/bin/env bash
# Runs any of the four programs under PBS Pro or OpenPBS until it is done, over as many time slots as that takes:
#   qsub -v PROGRAM=quadriga-solve,DECK=solve.toml inputs/pbs.sh
# Set these lines, and WARNING below, to your nodes: one rank for each GPU. Later slots are submitted from this file
# alone, so set them here and not as options of qsub.
#PBS -N quadriga
#PBS -l select=2:ncpus=32:mpiprocs=4:ompthreads=8:ngpus=4
#PBS -l walltime=02:00:00
#PBS -j oe
set -u

# PBS gives no warning of the end, so this script sends SIGUSR1 itself, after this many seconds: the walltime, less the
# time to write a checkpoint.
export WARNING=${WARNING:-6900}
# A new slot has a new id, and so the first one names the checkpoint.
export FIRST_JOB=${FIRST_JOB:-$PBS_JOBID}
checkpoint=quadriga-$FIRST_JOB.checkpoint
cd "$PBS_O_WORKDIR" || exit

# Each rank takes the GPU with its own number on the node. The mapping, in Open MPI's words, gives it the next cores.
mpiexec --map-by "slot:PE=${OMP_NUM_THREADS:-1}" \
  "$PROGRAM" --config "$DECK" --checkpoint "$checkpoint" --checkpoint-every 30m --resume &
job=$!
# One rank is enough. Not every mpiexec passes the signal on, so it goes to the ranks themselves if they are its children.
(sleep "$WARNING" && { pkill -USR1 -P "$job" '^quadriga-' || kill -USR1 "$job"; }) &>/dev/null &
timer=$!
wait "$job"
code=$?
pkill -P "$timer"

case $code in
  75) qsub -v PROGRAM,DECK,FIRST_JOB,WARNING <"$0" ;;
  0) rm -f "$checkpoint" ;;
esac
exit "$code"
