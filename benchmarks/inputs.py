"""The inputs of `speed.py`, each made when it is first asked for."""

import gzip
import lzma
import os
import re
import shlex
import subprocess
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from crfsuite_tagger import TOKEN
from measuring import shell

DATA = Path(os.environ["GENEPIPE_DATA"])
RECORDS, ARTICLES, BOOK_CHARS = 30_000, 300, 3_000_000
_STEPS = {"fewer.txt": 6, "sentences.txt": 30}  # every so many of the abstracts
# How a file is made from others. A key that starts with a dot stands for any format's name.
_COMMANDS = {
    "records.txt": "genepipe convert {records.xml.gz} --to jsonl | python -c '{ONE_LINE}' >",
    "articles.txt": "genepipe convert {articles} --to jsonl | python -c '{ONE_LINE}' >",
    "articles.tar.gz": "tar -C {articles} -cz . >",
    "trees": "genepipe parse-cky --from lines {sentences.txt} --to ptb -o",
    "bare.": "genepipe convert --from lines {fewer.txt} --to FORMAT -o",
    "tagged.": "genepipe tag --types all --from lines {fewer.txt} --to FORMAT -o",
}
_ONE_LINE = 'import sys, json\nfor line in sys.stdin: print(*json.loads(line)["text"].split())'


class Inputs:
    """A small set has one abstract, record or article in each file."""

    def __init__(self, folder: Path, is_small: bool) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self._most = folder, 1 if is_small else None

    def filled(self, command: str) -> str:
        """With each {name} replaced by that file's path."""
        return re.sub(r"{([a-z][\w.-]+)}", lambda name: shlex.quote(str(self.path(name[1]))), command)

    def path(self, name: str) -> Path:
        if not (path := self.folder / name).exists():
            stem, _, format = name.partition(".")
            if command := _COMMANDS.get(name) or _COMMANDS.get(f"{stem}.", "").replace("FORMAT", format):
                command = self.filled(command).replace("{ONE_LINE}", _ONE_LINE)
                subprocess.run(shell(f"{command} {shlex.quote(str(path))}"), check=True)
            elif name == "articles":
                path.mkdir()
                samples = cycle(sorted(DATA.glob("samples/*.jats.xml")))
                for number, sample in enumerate(islice(samples, self._most or ARTICLES)):
                    (path / f"{number}.nxml").write_bytes(sample.read_bytes())
            else:
                with gzip.open(path, "wb", 6) if name.endswith(".gz") else path.open("wb") as file:
                    file.writelines(self._content(name))
        return path

    def _content(self, name: str) -> Iterator[bytes]:
        if name == "records.xml.gz":
            with gzip.open(DATA / "samples/pubmed-1551-articles.xml.gz") as sample:
                head, *records = sample.read().replace(b"</PubmedArticleSet>", b"").split(b"<PubmedArticle>")
            yield head
            for pmid, record in enumerate(islice(cycle(records), self._most or RECORDS), 50_000_000):
                yield b"<PubmedArticle>" + re.sub(rb"\d+</PMID>", b"%d</PMID>" % pmid, record, count=1)
            yield b"</PubmedArticleSet>\n"
        elif name == "book.txt":
            with self.path("abstracts.txt").open(encoding="utf-8") as text:
                yield text.read(BOOK_CHARS).encode()
        elif name == "tome.txt":
            with self.path("elife.txt").open(encoding="utf-8") as text:
                yield text.read(20_000_000).encode()
        elif name == "names.txt":
            yield b"IL-2-" * (self._most or 600_000)
        elif name in _STEPS:
            with self.path("abstracts.txt").open("rb") as lines:
                yield from islice(lines, 0, None, _STEPS[name])
        elif name == "fewer.tsv":
            with self.path("fewer.txt").open("rb") as lines:
                yield b"id\ttext\n"
                yield from (b"%d\t%s" % (n, line.replace(b'"', b"'")) for n, line in enumerate(lines))
        else:
            source = "elife.txt.xz" if name == "elife.txt" else "more-abstracts.tsv.xz"
            with lzma.open(DATA / "corpora/unlabelled" / source) as packed:
                yield from (line.rpartition(b"\t")[2] for line in islice(packed, self._most))


def count_tokens(path: Path) -> int:
    if not (note := path.with_suffix(".count")).exists():
        with path.open(encoding="utf-8") as lines:
            note.write_text(str(sum(len(TOKEN.findall(line)) for line in lines)))
    return int(note.read_text())
