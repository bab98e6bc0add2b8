"""Times each command, format and API as a process, on a large and a small input, and prints the worst first.

GENEPIPE_DATA=FOLDER python benchmarks/speed.py [--repeats N] [--keep DIR] [PATTERN...]

It exits with 1 if a floor is missed. Rates count CPU time, with start-up. Only the rows for two cores need idle ones.
"""

import argparse
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from inputs import Inputs, count_tokens
from measuring import Cost, measure, shell, yardstick

SHARE, YARDSTICKS, SPEED_UP, MEGABYTES = "of `tag`", "yardsticks", "times one core", "MB at most"
TAG, LINES = "genepipe tag --jobs 1", "--from lines {abstracts.txt}"
FEWER = "fewer.txt"  # for most rows that have no floor
STAGES = ("featurize", "tag-fwd --jobs 1", "tag-bwd --jobs 1", "merge", "fix-parens --to tsv")
OUTPUTS = {"jsonl": 0.8, "pubtator": 0.8, "bioc-xml": 0.6, "bioc-json": 0.6, "html": 0.6, "conll": 0.6}
OTHER_OUTPUTS = ("csv", "parquet", "msgpack", "brat", "highlight", "conllu", "tokens", "bc2gm")
INPUTS = ("jsonl", "pubtator", "bioc-xml", "bioc-json", "conll", "msgpack", "tokens")
PROGRAMS = {
    "Tagger.pipe": ("for document in genepipe.Tagger().pipe(texts): document.mentions", 0.7),
    "Tagger.tag": ("tagger = genepipe.Tagger()\nfor text in texts: tagger.tag(text)", 0.45),
}


class Row(NamedTuple):
    name: str
    command: str
    floor: float = 0
    unit: str = SHARE
    text: str = "abstracts.txt"  # its input as lines
    client: str = ""  # runs while the command serves


def pipe(model: str, encoding: str, source: str) -> str:
    stages = (f"tokenize {source} --to {encoding}", *STAGES)
    return " | ".join(f"genepipe {stage} --model {model}" for stage in stages)


def python(program: str, text: str = "abstracts.txt") -> str:
    return f"python -c 'import genepipe, sys\ntexts = map(str.rstrip, sys.stdin)\n{program}' < {{{text}}}"


def rows() -> Iterator[Row]:
    for options, floor in (("", 130), (" --types all", 90)):
        yield Row(f"`tag{options}`", f"{TAG}{options} --from lines {{elife.txt}}", floor, YARDSTICKS, "elife.txt")
    yield Row("`tag --model bc2gm`", f"{TAG} --model bc2gm {LINES}", 0, YARDSTICKS)
    yield Row("`tag`, memory", f"{TAG} --from lines {{elife.txt}}", 250, MEGABYTES, "elife.txt")
    yield Row("`tag`, memory, one document of 20 MB", f"{TAG} {{tome.txt}}", 400, MEGABYTES, "tome.txt")
    yield Row("`tag`, memory, 3 MB of `IL-2-`", f"{TAG} {{names.txt}}", 400, MEGABYTES, "names.txt")
    yield Row("PubMed `.xml.gz` in", f"{TAG} {{records.xml.gz}}", 0.55, text="records.txt")
    yield Row("JATS in", f"{TAG} {{articles}}", 0.55, text="articles.txt")
    yield Row("JATS in a `.tar.gz`", f"{TAG} {{articles.tar.gz}}", text="articles.txt")
    yield Row("`--from tsv`", f"{TAG} {{fewer.tsv}}", text=FEWER)
    for format in INPUTS:
        yield Row(f"`--from {format}`", f"{TAG} --from {format} {{bare.{format}}}", text=FEWER)
    for format, share in OUTPUTS.items():
        yield Row(f"`--to {format}`", f"{TAG} {LINES} --to {format}", share)
    for format in OTHER_OUTPUTS:
        yield Row(f"`--to {format}`", f'{TAG} --from lines {{{FEWER}}} --to {format} -o "$OUT"', text=FEWER)
    for name, (program, share) in PROGRAMS.items():
        yield Row(f"`{name}`", python(program), share)
    yield Row("`genia-pos` to CoNLL", f"{TAG} {LINES} --model genia-pos --to conll", 0.15)
    for model, encoding, floor in (("gene", "conll", 10), ("gene", "msgpack", 40), ("bc2gm", "conll", 4)):
        text = FEWER if model == "bc2gm" else "abstracts.txt"
        yield Row(
            f"The pipe in {encoding}, `{model}`",
            pipe(model, encoding, f"--from lines {{{text}}}"),
            floor,
            YARDSTICKS,
            text,
        )
        book = pipe(model, encoding, "{book.txt}")
        yield Row(f"The pipe in {encoding}, `{model}`, a 3 MB book", book, 400, MEGABYTES, "book.txt")
    yield Row("Two cores, lines", "genepipe tag --from lines {elife.txt}", 1.8, SPEED_UP, "elife.txt")
    yield Row("Two cores, one `.xml.gz`", "genepipe tag {records.xml.gz}", 1.8, SPEED_UP, "records.txt")
    serve, dealer = 'genepipe serve --model gene --workers 1 --bind "ipc://$OUT"', Path(__file__).with_name("dealer.py")
    yield Row("`serve`, a plain DEALER", serve, 0.9, client=f'python {dealer} "ipc://$OUT" < {{abstracts.txt}}')
    yield Row("`serve`, `tag --server`", serve, client=f'genepipe tag --server "ipc://$OUT" {LINES}')
    parse = "genepipe parse-cky --jobs 1 --from lines {sentences.txt}"
    yield Row("`parse-cky`", parse, 1.5, YARDSTICKS, "sentences.txt")
    program = python("parser = genepipe.Parser()\nfor text in texts: parser.parse(text)", "sentences.txt")
    yield Row("`Parser.parse`", program, 0, YARDSTICKS, "sentences.txt")
    yield Row("`draw`", "genepipe draw --from ptb {trees}", 0, YARDSTICKS, "sentences.txt")
    batch = 'genepipe batch --jobs 1 --quiet {records.xml.gz} --to pubtator --out-dir "$OUT"'
    yield Row("`batch`, PubMed to PubTator", batch, text="records.txt")
    yield Row("`convert`", "genepipe convert {tagged.jsonl} --to pubtator", text=FEWER)
    yield Row("`link`", "genepipe link {tagged.jsonl}", text=FEWER)
    yield Row("`count`", "genepipe count --jobs 1 {tagged.jsonl}", text=FEWER)
    yield Row("`evaluate`", "genepipe evaluate --gold {tagged.pubtator} {tagged.jsonl}", text=FEWER)


class Bench:
    def __init__(self, folder: Path, repeats: int) -> None:
        self._large, self._small = Inputs(folder / "large", is_small=False), Inputs(folder / "small", is_small=True)
        self._repeats, self.unit = repeats, yardstick(folder / "yardstick")
        self._best = cache(self._least)

    def _least(self, inputs: Inputs, command: str, client: str = "", cores: int = 0) -> Cost:
        costs = []
        for _ in range(self._repeats):
            with tempfile.TemporaryDirectory() as scratch:
                os.environ["OUT"] = f"{scratch}/out"
                beside = shell(inputs.filled(client)) if client else None
                costs.append(measure(*shell(inputs.filled(command)), client=beside, cores=cores))
        return Cost(*map(min, zip(*costs, strict=True)))

    def line(self, row: Row) -> tuple[float, float, str]:
        """How it stands to its floor and to `tag`, and its line of the table."""
        cost = self._best(self._large, row.command, row.client, 2 * (row.unit == SPEED_UP))
        share = self._best(self._large, f"{TAG} --from lines {{{row.text}}}", "", 0).cpu / cost.cpu
        sticks = count_tokens(self._large.path(row.text)) / cost.cpu / self.unit
        figure = {SHARE: share, YARDSTICKS: sticks, MEGABYTES: cost.megabytes}.get(row.unit)
        figure = figure or self._best(self._large, row.command.replace("genepipe tag", TAG), "", 0).wall / cost.wall
        ratio = row.floor / figure if row.unit == MEGABYTES else figure / row.floor if row.floor else float("inf")
        cells = [row.name, f"{figure:.3g} {row.unit.removesuffix(' at most')}"]
        cells += [f"{row.floor:g}", f"{ratio:.2f}"] if row.floor else ["", ""]
        cells += [
            f"{sticks:.1f}",
            f"{cost.megabytes:.0f}",
            f"{self._best(self._small, row.command, row.client).cpu:.2f}",
        ]
        return ratio, share, f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("patterns", nargs="*", default=[""], help="only the rows whose names hold one of these")
    parser.add_argument("--repeats", type=int, default=1, help="the best run counts")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the inputs for the next run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        bench, lines = Bench(args.keep or Path(temporary), args.repeats), []
        for row in rows():
            if any(re.search(pattern, row.name, re.IGNORECASE) for pattern in args.patterns):
                lines.append(bench.line(row))
                print(lines[-1][2], file=sys.stderr)
    print(f"One yardstick is {bench.unit:,.0f} tokens a CPU second.\n")
    print("| | Measured | Bound | Ratio | Yardsticks | Peak MB | Small input, s |", "|---" * 7 + "|", sep="\n")
    print(*(line for _, _, line in sorted(lines)), sep="\n")
    sys.exit(any(ratio < 1 for ratio, _, _ in lines))


if __name__ == "__main__":
    main()
