#!/usr/bin/env bash
# A sweep in shards under GNU parallel, merged to standard output:
#
#     examples/sweep-parallel.sh 16 results scenario.json --engine packet --vary loss.rate >sweep.csv
#
# The arguments are the number of shards, a folder for their files, and those of `stallscope-cli sweep`.
# To resume after a kill, run the same command again.
#
# One shard runs on each core. For other machines that share the folder, set PARALLEL, as in
# PARALLEL='--sshloginfile hosts --workdir .'. STALLSCOPE_CLI is the program.
set -euo pipefail
cli=${STALLSCOPE_CLI:-stallscope-cli}

if [[ $# -lt 3 || ! $1 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 SHARDS FOLDER [FILE] --vary KEY[=VALUES]... [OPTION]..." >&2
    exit 2
fi
shards=$1 folder=$2
seq "$shards" | parallel --quote --halt soon,fail=1 \
    "$cli" sweep "${@:3}" --threads 1 --shard "{}/$shards" --dir "$folder"
"$cli" merge "$folder"
