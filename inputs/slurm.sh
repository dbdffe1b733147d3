#!/usr/bin/env bash
# Runs any of the four programs under Slurm until it is done, over as many time slots as that takes:
#   sbatch --nodes=2 inputs/slurm.sh quadriga-solve matrix.h5 --precond amg -o x.h5
# Options of sbatch win over the lines below. Set them to your nodes: one task for each GPU.
#SBATCH --job-name=quadriga
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=02:00:00
# Every rank gets SIGUSR1 this many seconds before the end. Leave time to write the checkpoint.
#SBATCH --signal=USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
set -u

# With --gpu-bind=none every rank sees all of its node's GPUs, as GPU-aware MPI needs, and takes the one with its own
# number on the node. --wait ends the job if a rank dies. A site's KillOnBadExit would also kill ranks that are about
# to exit 75, and hide that code. If srun starts lone copies in place of one job, set SLURM_MPI_TYPE=pmix.
srun --cpus-per-task="${SLURM_CPUS_PER_TASK:-1}" --gpu-bind=none --wait=30 --kill-on-bad-exit=0 \
  "$@" --checkpoint "quadriga-$SLURM_JOB_ID.checkpoint" --checkpoint-every 30m --resume
code=$?

case $code in
  75) scontrol requeue "$SLURM_JOB_ID" ;;
  0) rm -f "quadriga-$SLURM_JOB_ID.checkpoint" ;;
esac
exit "$code"
