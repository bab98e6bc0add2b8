#!/bin/sh
# Rebuild models/genia.model: sh models/recipes/genia.sh CORPORA OUTPUT
set -eu
corpora=${1:?give the folder of corpora} output=${2:?give the model file to write}
abstracts=$(mktemp)
trap 'rm -f "$abstracts"' EXIT
xz --test "$corpora/unlabelled/abstracts.tsv.xz"
xz -dc "$corpora/unlabelled/abstracts.tsv.xz" | cut -f 2- >"$abstracts"
genepipe train-grammar --method neural --epochs 14 --seed 0 "$corpora/genia/train.ptb" -o "$output" \
    --vectors-from "$abstracts" --vectors-from "$corpora/unlabelled/elife.txt.xz" \
    --credit "GENIA Treebank 1.0, by the GENIA Project (CC BY 3.0). Word vectors from eLife articles (CC BY or CC0) and PubMed abstracts (NLM)."
