"""Time parse-cky on GENIA's test and training sentences, as a process on one core, and on a sentence of 1,000 words.

Usage: GENEPIPE_DATA=FOLDER python benchmarks/parsing.py [--dev] [--repeats N] [--model NAME|PATH]
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from measuring import GENEPIPE, measure, yardstick

TOKEN = re.compile(r"[A-Za-z0-9]+|\S")  # as the yardstick counts them


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="genia")
    parser.add_argument("--dev", action="store_true", help="use the development part")
    parser.add_argument("--repeats", type=int, default=3, help="the best run counts")
    args = parser.parse_args()
    gold = Path(os.environ["GENEPIPE_DATA"], "corpora/genia", "dev.ptb" if args.dev else "test.ptb")
    with tempfile.TemporaryDirectory() as folder:
        sentences, trees = Path(folder, "sentences"), Path(folder, "trees.ptb")
        parse = [*GENEPIPE, "parse-cky", "--model", args.model, "--from=tokens", sentences, "-o", trees]
        subprocess.run([*GENEPIPE, "convert", gold, "--to=tokens", "-o", sentences], check=True)
        text = sentences.read_text(encoding="utf-8")
        cost = min(measure(*parse) for _ in range(args.repeats))
        unit = yardstick(Path(folder, "yardstick"))
        score = json.loads(subprocess.check_output([*GENEPIPE, "evaluate", "--json", "--gold", gold, trees]))
        count, speed = text.count("\n"), len(TOKEN.findall(text)) / cost.cpu
        print(f"{count:,} sentences: P {score['precision']:.2f}, R {score['recall']:.2f}, F {score['f1']:.2f}")
        print(f"  {cost.cpu:.2f} CPU s with start-up, {cost.megabytes:.0f} MB, {count / cost.cpu:.0f} sentences/s")
        print(f"  {speed:,.0f} tokens/s, {speed / unit:.2f} yardsticks of {unit:,.0f}")
        subprocess.run([*GENEPIPE, "convert", gold.with_name("train.ptb"), "--to=tokens", "-o", sentences], check=True)
        many, cost = sentences.read_text(encoding="utf-8"), measure(*parse)
        count, speed = many.count("\n"), len(TOKEN.findall(many)) / cost.cpu
        print(f"{count:,} sentences: {cost.cpu:.2f} CPU s, {cost.megabytes:.0f} MB, {count / cost.cpu:.0f} sentences/s")
        print(f"  {speed:,.0f} tokens/s, {speed / unit:.2f} yardsticks")
        sentences.write_text(" ".join(text.split()[:1000]), encoding="utf-8")
        cost = measure(*parse)
        print(f"1,000 words as one sentence: {cost.cpu:.2f} CPU s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    main()
