"""Count a large batch's outputs, made by repeating a sample of PubMed under new PMIDs.

Usage: GENEPIPE_DATA=FOLDER python benchmarks/counting.py [--copies N] [--to FORMAT] [OPTIONS FOR COUNT...]
"""

import argparse
import os
import re
import subprocess
import tempfile
from pathlib import Path

from measuring import GENEPIPE, measure

COLUMNS = "--columns=id,type,text,ids,symbol,sentence,year,pmid"
COPIES_IN_A_FILE = 20  # about as many records as a file of PubMed has
# A rare name gets a new spelling in each copy, so that the names and pairs grow with the input, as real ones do.
# It runs in a process of its own: a child's peak memory starts at its parent's.
REPEAT = """
import duckdb, sys
sample, folder, copies, step = *sys.argv[1:3], *map(int, sys.argv[3:])
duckdb.sql(f'''SET threads = 1; SET enable_progress_bar = false;
    CREATE TABLE sample AS SELECT *, row_number() OVER () AS place FROM '{sample}';
    CREATE TABLE marked AS SELECT *, len(ids) = 0 AND count(*) OVER (PARTITION BY text) = 1 AS rare FROM sample''')
for first in range(0, copies, step):
    duckdb.sql(f'''COPY (
        SELECT * EXCLUDE (place, rare, n) REPLACE (n || id AS id, if(rare, text || n, text) AS text)
        FROM marked, range({1000 + first}, {1000 + min(first + step, copies)}) copies(n) ORDER BY n, place
    ) TO '{folder}/{first}.parquet' (COMPRESSION zstd)''')
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--copies", type=int, default=100, help="of the 1,551 records")
    parser.add_argument("--to", choices=("parquet", "jsonl"), default="parquet")
    args, options = parser.parse_known_args()
    articles = Path(os.environ["GENEPIPE_DATA"]) / "samples/pubmed-1551-articles.xml.gz"
    with tempfile.TemporaryDirectory() as temporary:
        sample, folder = Path(temporary, f"sample.{args.to}"), Path(temporary, "outputs")
        folder.mkdir()
        measure(*GENEPIPE, "tag", "--types=all", articles, "-o", sample, *[COLUMNS] * (args.to == "parquet"))
        if args.to == "parquet":
            sizes = map(str, (args.copies, COPIES_IN_A_FILE))
            subprocess.run([GENEPIPE[0], "-c", REPEAT, sample, folder, *sizes], check=True)
        else:
            for n in range(1000, 1000 + args.copies):
                (folder / f"{n}.jsonl").write_bytes(re.sub(rb'(?m)^{"id": ?"', rb"\g<0>%d" % n, sample.read_bytes()))
        print(f"{1551 * args.copies:,} records as {args.to}: CPU seconds, and peak MB")
        for question in ([], ["--pairs", "--min-documents=5"], ["--sentences=TP53"], ["--to=html"]):
            cost = measure(*GENEPIPE, "count", folder, "--jobs=1", *question, *options)
            print(f"  count {' '.join(question):28}{cost.cpu:8.1f}{cost.megabytes:8.0f}", flush=True)


if __name__ == "__main__":
    main()
