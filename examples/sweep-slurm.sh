#!/usr/bin/env bash
# A sweep as a Slurm job array, with one shard in each task and a last job that merges them:
#
#     examples/sweep-slurm.sh 16 results scenario.json --engine packet --vary fabric.gpus=16..256 --vary loss.rate
#
# The arguments are the number of shards, a folder that all nodes share, and those of `stallscope-cli sweep`.
# The table arrives as results/sweep.csv; if it does not, results/merge.log names the shards that are missing.
# To resume after a kill or a time limit, run the same command again.
#
# sbatch reads your site's options from SBATCH_PARTITION, SBATCH_ACCOUNT, SBATCH_TIMELIMIT and the like.
# STALLSCOPE_CLI is the program, as the nodes find it, and CPUS the cores of a task.
set -euo pipefail
export STALLSCOPE_CLI=${STALLSCOPE_CLI:-stallscope-cli}

# Slurm runs this same file for each job.
case ${1:-} in
--task)
    shards=$2 folder=$3
    exec "$STALLSCOPE_CLI" sweep "${@:4}" --threads "${SLURM_CPUS_PER_TASK:-1}" \
        --shard "$SLURM_ARRAY_TASK_ID/$shards" --dir "$folder"
    ;;
--merge)
    "$STALLSCOPE_CLI" merge "$2" >"$2/sweep.csv.part" || { rm "$2/sweep.csv.part" && exit 1; }
    exec mv "$2/sweep.csv.part" "$2/sweep.csv"
    ;;
esac

if [[ $# -lt 3 || ! $1 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 SHARDS FOLDER [FILE] --vary KEY[=VALUES]... [OPTION]..." >&2
    exit 2
fi
shards=$1 folder=$2
mkdir -p "$folder"
array=$(sbatch --parsable --job-name=sweep --array="1-$shards" --cpus-per-task="${CPUS:-1}" --requeue \
    --open-mode=append --output="$folder/shard-%a.log" "$0" --task "$@")
# On a federation the id is followed by the cluster's name.
array=${array%%;*}
merge=$(sbatch --parsable --job-name=sweep-merge --dependency="afterany:$array" --output="$folder/merge.log" \
    "$0" --merge "$folder")
echo "Job $array plays $shards shards, and then job ${merge%%;*} writes $folder/sweep.csv."
