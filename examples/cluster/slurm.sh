#!/usr/bin/env bash
# Builds on a Slurm cluster whose nodes see the checkout. The arguments go to `assetc build`:
#
#   sbatch --nodes=8 slurm.sh -p mobile --remote file:///shared/assetc-cache
#
# One task for each node, since assetc uses all the cores that it gets.
#SBATCH --job-name=assetc
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --no-kill
set -eu

# A shard that fails or is lost must not stop the others. The last step does what it left undone.
srun --kill-on-bad-exit=0 --wait=0 assetc build --shard auto "$@" || echo "not every shard finished" >&2

assetc build --remote-write "$@"
