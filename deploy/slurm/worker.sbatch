#!/usr/bin/env bash
# A worker on one GPU. With `voxloom` on PATH, and VOXLOOM_HOME and DATABASE_URL exported:
#   sbatch [--array=1-8] deploy/slurm/worker.sbatch
#SBATCH --job-name=voxloom-worker
#SBATCH --gpus=1
#SBATCH --cpus-per-task=8
#SBATCH --mem=32G
#SBATCH --time=24:00:00
# A minute before its time is up, the worker hands its run back for another to go on with.
#SBATCH --signal=B:TERM@60
set -euo pipefail
exec voxloom worker --queue gpu --threads "$SLURM_CPUS_PER_TASK"
