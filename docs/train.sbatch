#!/bin/bash
# Trains on every GPU of the job, and goes back into the queue until the run is finished.
# Usage: sbatch [SLURM OPTIONS] docs/train.sbatch ROBOT... --out DIR [TRAIN OPTIONS]
#SBATCH --job-name=bodyshop
#SBATCH --nodes=1
#SBATCH --ntasks-per-node=8
#SBATCH --gres=gpu:8
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

readonly STOPPED=75

# Slurm sends TERM to cancel or pre-empt, and requeues a pre-empted job itself. The ranks need time to save.
terminated=false
trap 'terminated=true' TERM

srun --mpi=pmix --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" "${BODYSHOP:-bodyshop}" train "$@"
status=$?

if [ "$status" -eq "$STOPPED" ] && ! "$terminated"; then
    scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
