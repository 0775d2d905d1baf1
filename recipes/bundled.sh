#!/usr/bin/env bash
# Train the bundled model: about 100 minutes on two cores with bf16. Run it again to resume.
set -euo pipefail
usage="usage: $0 LENER_BR_SPANS UNLABELLED_RULINGS WORK_FOLDER"
corpus=${1:?$usage} rulings=${2:?$usage} work=${3:?$usage}
recipes=$(dirname "$0")
gold=(--train "$corpus/train.jsonl" --dev "$corpus/dev.jsonl")

jurisner train --base FacebookAI/xlm-roberta-base "${gold[@]}" --out "$work/teacher" \
  --epochs 4 --learning-rate 5e-5 --window 256 --freeze-embeddings

jurisner distill "$rulings" --teacher "$work/teacher" "${gold[@]}" --out "$work/legal-bert-small" \
  --cache "$work/labels" --layers 6 --vocabulary 20000 --words 2000000 \
  --epochs 5 --learning-rate 4e-4 --window 192

jurisner export "$work/legal-bert-small" --out "$recipes/../jurisner/model" \
  --check "$corpus/dev.jsonl" --open-cost 2 --notes "$recipes/bundled-notes.md"
