"""Installing a corpus: it is gathered in a hidden folder and checked there, and only then moved into place."""

import hashlib
import json
import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from genepipe.corpora.catalog import Corpus
from genepipe.corpora.downloads import Advance, Downloads, NotFound, download
from genepipe.corpora.recipes import NOTICES
from genepipe.errors import DataError
from genepipe.formats.source import open_source

VERSION = 1
RECEIPT = "fetched.json"  # in each corpus's folder: the checksums of its files as they were fetched


def digest(path: Path) -> tuple[int, str]:
    """The size and SHA-256 of a file's unpacked content."""
    size, sha256 = 0, hashlib.sha256()
    with open_source(path) as source:
        while chunk := source.stream.read(1 << 20):
            size += len(chunk)
            sha256.update(chunk)
    return size, sha256.hexdigest()


class State(NamedTuple):
    """A corpus's folder, file by file."""

    sums: dict[str, str]
    missing: list[str]
    changed: list[str]  # neither the reference copy, nor as it was fetched
    differing: list[str]

    @classmethod
    def of(cls, corpus: Corpus, folder: Path) -> "State":
        receipt = _receipt(folder / RECEIPT)
        state = cls({}, [], [], [])
        for name, file in corpus.files.items():
            try:
                state.sums[name] = found = digest(folder / name)[1]
            except FileNotFoundError:
                state.missing.append(name)
            except DataError:
                state.changed.append(name)
            else:
                if found != file.sha256:
                    (state.differing if not file.exact and found == receipt.get(name) else state.changed).append(name)
        return state


def _receipt(path: Path) -> dict[str, str]:
    if not path.exists():
        return {}
    try:
        content = json.loads(path.read_bytes())
        if content["version"] > VERSION:
            raise DataError(f"{path}: format {content['version']} is newer than this genepipe reads; upgrade it")
        return dict(content["sha256"])
    except (ValueError, KeyError, TypeError):
        raise DataError(f"{path}: it is damaged; delete it and fetch again") from None


def install(corpus: Corpus, folder: Path, origin: Downloads | str, advance: Advance, force: bool) -> tuple[bool, State]:
    """Whether it had to be fetched, and its state. `origin` is its public sources, or another folder of corpora."""
    if not force:
        if (state := State.of(corpus, folder)).changed:
            raise DataError(f"{folder / state.changed[0]} is not the file that was fetched; --force replaces it")
        if not state.missing:
            return False, state
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{folder.name}.", dir=folder.parent) as hidden:
        staged = Path(hidden)
        if isinstance(origin, Downloads):
            sums = _build(corpus, origin, staged)
        else:
            sums = _copy(corpus, f"{origin.rstrip('/')}/{corpus.name}", advance, staged)
        (staged / RECEIPT).write_text(json.dumps({"version": VERSION, "sha256": sums}, indent=1) + "\n")
        # The receipt goes first, so that a run which is killed here is taken for unfinished, not for edited.
        for name in (RECEIPT, *NOTICES, *corpus.files):
            if (staged / name).exists():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.move(staged / name, folder / name)
    return True, State(sums, [], [], [name for name, file in corpus.files.items() if sums[name] != file.sha256])


def _build(corpus: Corpus, downloads: Downloads, staged: Path) -> dict[str, str]:
    corpus.build(downloads, staged)
    sums = {}
    for name, file in corpus.files.items():
        size, sums[name] = digest(staged / name)
        if file.exact and sums[name] != file.sha256:
            raise DataError(f"{name} has the wrong checksum: the download is damaged or its source changed; try again")
        if size < file.size / 2:
            raise DataError(f"{name} has {size:,} bytes, where about {file.size:,} are expected; its source changed")
    return sums


def _copy(corpus: Corpus, origin: str, advance: Advance, staged: Path) -> dict[str, str]:
    """Copy a corpus's finished folder, from disk or from an address that serves it."""
    for name in (*corpus.files, RECEIPT, *NOTICES):
        (staged / name).parent.mkdir(exist_ok=True)
        try:
            if origin.startswith(("http://", "https://")):
                download(f"{origin}/{name}", staged / name, advance)
            else:
                shutil.copyfile(Path(origin, name), staged / name)
        except (FileNotFoundError, NotFound):
            if name in corpus.files:
                raise DataError(f"{origin}/{name} is not there; --source is the folder of all corpora") from None
    state = State.of(corpus, staged)
    if state.changed:
        raise DataError(f"{origin}/{state.changed[0]} has the wrong checksum: it is damaged or edited; copy it again")
    return state.sums
