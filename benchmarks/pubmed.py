"""Tag a 30,000-article PubMed file to PubTator, beside the least that this could cost; then two processes against one.

Usage: GENEPIPE_DATA=FOLDER python benchmarks/pubmed.py [--articles N] [--repeats N] [--one-file] [OPTIONS FOR TAG...]
"""

import argparse
import gzip
import os
import re
import shutil
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from measuring import GENEPIPE, Cost, measure

FILES = 4
# Times the loop alone, without the start of Python.
ITERATE = """
import gzip, sys, time
from lxml import etree
start = time.process_time()
for _, article in etree.iterparse(gzip.open(sys.argv[1]), tag="PubmedArticle"):
    article.clear()
    while article.getprevious() is not None:
        del article.getparent()[0]
print(time.process_time() - start)
"""


def repeat_sample(sample: Path, target: Path, articles: int) -> None:
    with gzip.open(sample) as lines:
        head, *records = lines.read().replace(b"</PubmedArticleSet>", b"").split(b"<PubmedArticle>")
    with gzip.open(target, "wb", compresslevel=6) as stream:
        stream.write(head)
        for pmid, record in enumerate(islice(cycle(records), articles), 50_000_000):
            stream.write(b"<PubmedArticle>" + re.sub(rb"\d+</PMID>", b"%d</PMID>" % pmid, record, count=1))
        stream.write(b"</PubmedArticleSet>\n")


def plain_text(xml: Path, target: Path) -> None:
    """An article a line."""
    with subprocess.Popen([*GENEPIPE, "convert", xml, "--to", "pubtator"], stdout=subprocess.PIPE) as convert:
        assert convert.stdout
        with target.open("wb") as stream:
            for line in convert.stdout:
                stream.write(line.rstrip(b"\n").split(b"|", 2)[2] + b" " if line.strip() else b"\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=30_000)
    parser.add_argument("--repeats", type=int, default=3, help="the best run counts")
    parser.add_argument("--one-file", action="store_true", help="skip the comparison of --jobs")
    args, options = parser.parse_known_args()
    runs = range(args.repeats)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "in").mkdir()
        xml, text = folder / "in/0.xml.gz", folder / "plain.txt"
        repeat_sample(Path(os.environ["GENEPIPE_DATA"]) / "samples/pubmed-1551-articles.xml.gz", xml, args.articles)
        plain_text(xml, text)
        rounds = [  # in turn, so that a busy spell of the machine hits all three alike
            (
                float(subprocess.check_output([sys.executable, "-c", ITERATE, xml])),
                measure(*GENEPIPE, "tag", "--from=lines", "--to=tsv", text, *options),
                measure(*GENEPIPE, "tag", "--to=pubtator", xml, *options),
            )
            for _ in runs
        ]
        iterate, plain, whole = map(min, zip(*rounds, strict=True))
        print(f"{args.articles:,} articles, in CPU seconds")
        print(f"  iterating with lxml      {iterate:6.2f}")
        print(f"  tagging the plain text   {plain.cpu:6.2f}")
        print(f"  .xml.gz to PubTator      {whole.cpu:6.2f}  {whole.cpu / (iterate + plain.cpu):.2f} times their sum")
        print(f"  its peak memory          {whole.megabytes:6.0f} MB", flush=True)

        if args.one_file:
            return
        for number in range(1, FILES):
            shutil.copy(xml, folder / f"in/{number}.xml.gz")
        batch = [*GENEPIPE, "batch", folder / "in", "--to=pubtator", "--quiet", *options]
        one, two = (
            min((measure(*batch, f"--jobs={jobs}", "--out-dir", folder / f"{jobs}-{run}") for run in runs), key=_wall)
            for jobs in (1, 2)
        )
        print(f"batch over {FILES} such files, in seconds (needs two idle cores)")
        print(f"  --jobs 1                 {one.wall:6.2f}  CPU {one.cpu:.2f}")
        print(f"  --jobs 2                 {two.wall:6.2f}  CPU {two.cpu:.2f}  {one.wall / two.wall:.2f} times as fast")


def _wall(cost: Cost) -> float:
    return cost.wall


if __name__ == "__main__":
    main()
