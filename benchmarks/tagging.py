"""Speed, start-up and memory of `tag` and of the six-stage pipe, beside a python-crfsuite tagger.

Usage: GENEPIPE_DATA=FOLDER python benchmarks/tagging.py [--lines N] [MODEL...]

`tag` reads eLife's articles. The pipes read PubMed abstracts, and for their memory a book of 3 MB.
"""

import argparse
import lzma
import os
import shlex
import statistics
import tempfile
from itertools import islice, product
from pathlib import Path

from crfsuite_tagger import TOKEN
from measuring import BASELINE, GENEPIPE, Cost, measure, yardstick

STAGES = ("featurize", "tag-fwd", "tag-bwd", "merge", "fix-parens --to tsv")
SENTENCE = "Mutations in BRCA1 and p53 cause cancer.\n"
BASELINE_LINES, BOOK_CHARS = 300, 3_000_000


def unpack(target: Path, lines: int | None, name: str = "elife.txt.xz") -> int:
    """Returns the number of tokens."""
    tokens = 0
    packed = Path(os.environ["GENEPIPE_DATA"]) / "corpora/unlabelled" / name
    with lzma.open(packed, "rt", encoding="utf-8") as source, target.open("w", encoding="utf-8") as stream:
        for line in islice(source, lines):
            stream.write(text := line.rpartition("\t")[2])
            tokens += len(TOKEN.findall(text))
    return tokens


def pipe(model: str, encoding: str, source: str = "lines") -> list[str]:
    stages = (f'tokenize --from {source} --to {encoding} "$0"', *STAGES)
    script = " | ".join(f"{shlex.join(GENEPIPE)} {stage} --model {shlex.quote(model)}" for stage in stages)
    return ["bash", "-o", "pipefail", "-c", script]


def start_up(*command: object) -> float:
    return statistics.median(measure(*command).wall for _ in range(7))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=["gene", "bc2gm"])
    parser.add_argument("--lines", type=int, help="of the eLife text (default: all)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        text, short, sentence, weights = (Path(name, file) for file in ("text", "short", "sentence", "weights"))
        tokens = unpack(text, args.lines)
        unpack(short, BASELINE_LINES)
        sentence.write_text(SENTENCE)
        unit = yardstick(weights)
        print(f"{tokens:,} tokens\n{'':22}{'tokens/CPU s':>14}{'yardsticks':>12}{'MB':>7}{'start-up, s':>13}")

        def show(label: str, speed: float, cost: Cost, start: float) -> None:
            print(f"{label:22}{speed:14,.0f}{speed / unit:12.1f}{cost.megabytes:7.0f}{start:13.2f}", flush=True)

        baseline = [*BASELINE, "tag", weights]
        show("python-crfsuite", unit, measure(*baseline, short), start_up(*baseline, sentence))
        for model, options in [*product(args.models, [[]]), (args.models[0], ["--types", "all", "--no-link"])]:
            tag = [*GENEPIPE, "tag", "--model", model, *options, "--from", "lines", "--to", "tsv", "--jobs", "1"]
            cost = measure(*tag, text)
            show(f"tag, {model}{', all types' * bool(options)}", tokens / cost.cpu, cost, start_up(*tag, sentence))
        tokens, book = unpack(text, args.lines, "abstracts.tsv.xz"), Path(name, "book")
        book.write_text(text.read_text()[:BOOK_CHARS])
        for model, encoding in product(args.models, ("conll", "msgpack")):
            speed = tokens / measure(*pipe(model, encoding), text).cpu
            largest = measure(*pipe(model, encoding, "text"), book)
            show(f"{encoding} pipe, {model}", speed, largest, start_up(*pipe(model, encoding), sentence))


if __name__ == "__main__":
    main()
