"""Time parse-cky on GENIA's test sentences, as a process on one core, and on a sentence of 1,000 words.

Usage: GENEPIPE_DATA=FOLDER python benchmarks/parsing.py [--dev] [--repeats N] [--model NAME|PATH]
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

GENEPIPE = [sys.executable, "-m", "genepipe"]
TOKEN = re.compile(r"[A-Za-z0-9]+|\S")  # as the yardstick counts them


def parse(model: str, sentences: Path, trees: Path) -> tuple[float, float]:
    """CPU seconds, and peak megabytes."""
    command = [*GENEPIPE, "parse-cky", "--model", model, "--from=tokens", "--to=ptb", sentences, "-o", trees]
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        sys.exit(f"failed: {command}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="genia")
    parser.add_argument("--dev", action="store_true", help="use the development part")
    parser.add_argument("--repeats", type=int, default=3, help="the best run counts")
    args = parser.parse_args()
    data = Path(os.environ["GENEPIPE_DATA"])
    gold = data / "corpora/genia" / ("dev.ptb" if args.dev else "test.ptb")
    with tempfile.TemporaryDirectory() as folder:
        sentences, trees = Path(folder, "sentences"), Path(folder, "trees.ptb")
        subprocess.run([*GENEPIPE, "convert", gold, "--to=tokens", "-o", sentences], check=True)
        text = sentences.read_text(encoding="utf-8")
        seconds, megabytes = min(parse(args.model, sentences, trees) for _ in range(args.repeats))
        yardstick = int(subprocess.check_output([sys.executable, data / "yardstick.py"]))
        score = json.loads(
            subprocess.check_output([*GENEPIPE, "evaluate", "--scheme=parseval", "--json", "--gold", gold, trees])
        )
        count, speed = text.count("\n"), len(TOKEN.findall(text)) / seconds
        print(f"{count:,} sentences: P {score['precision']:.2f}, R {score['recall']:.2f}, F {score['f1']:.2f}")
        print(f"  {seconds:.2f} CPU s with start-up, {megabytes:.0f} MB, {count / seconds:.0f} sentences/s")
        print(f"  {speed:,.0f} tokens/s, {speed / yardstick:.2f} yardsticks of {yardstick:,}")
        sentences.write_text(" ".join(text.split()[:1000]), encoding="utf-8")
        print("1,000 words as one sentence: {:.2f} CPU s, {:.0f} MB".format(*parse(args.model, sentences, trees)))


if __name__ == "__main__":
    main()
