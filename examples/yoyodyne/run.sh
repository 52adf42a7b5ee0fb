#!/bin/sh
# Trains Yoyodyne's transformer and predicts with it: run.sh TRAIN INPUT OUTPUT WORK SEED EPOCHS
set -eu
train=$1 input=$2 output=$3 work=$4 seed=$5 epochs=$6
here=$(dirname "$0")
if [ ! -x "$here/.venv/bin/yoyodyne" ]; then
  echo "Install $here/requirements.txt into $here/.venv first." >&2
  exit 1
fi

# Yoyodyne reads quotes as CSV does, and some historical words begin with one.
quoted() { awk -F '\t' -v OFS='\t' '{ for (i = 1; i <= NF; i++) { gsub(/"/, "\"\"", $i); $i = "\"" $i "\"" } } 1' "$1"; }
yoyodyne() {
  step=$1
  shift
  "$here/.venv/bin/yoyodyne" "$step" --config "$here/transformer.yaml" --seed_everything "$seed" \
    --data.model_dir "$work" --checkpoint.dirpath "$work" "$@"
}

# Every tenth pair chooses the best epoch. The dev set's answers are never seen.
quoted "$train" | awk 'NR % 10' >"$work/fit.tsv"
quoted "$train" | awk 'NR % 10 == 0' >"$work/held_out.tsv"
quoted "$input" >"$work/words.tsv"
yoyodyne fit --data.train "$work/fit.tsv" --data.val "$work/held_out.tsv" --trainer.max_epochs "$epochs"
yoyodyne predict --ckpt_path "$work/best.ckpt" --data.predict "$work/words.tsv" --data.target_col 0 \
  --data.batch_size 256 --prediction.path "$output"
