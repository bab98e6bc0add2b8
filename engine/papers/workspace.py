"""Where experiments find their corpora, and keep finished work so that a killed run goes on where it stopped."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import genepipe
from genepipe import formats
from genepipe.core import Document
from genepipe.core.atomic import atomic_write
from genepipe.core.receipts import digest, replacing_own
from genepipe.errors import DataError
from genepipe.papers import plots

Item = TypeVar("Item")
_PACKAGE = Path(genepipe.__file__).parent
_CODE = (".py", ".so", ".features")


@cache
def code_checksum() -> str:
    """Of the package as it is installed. A version number would miss the changes between two releases."""
    files = sorted(path for path in _PACKAGE.rglob("*") if path.suffix in _CODE)
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


@dataclass(frozen=True, eq=False)
class Workspace:
    corpora: Path
    folder: Path
    development: bool = False  # score the development part, and train without it
    limit: int | None = None  # use at most this many documents of each part, for a quick look
    jobs: int = 1
    say: Callable[[str], None] = lambda message: None  # told of each long step

    def corpus_file(self, name: str) -> Path:
        """The file `name`, such as genia/train.ptb."""
        path = self.corpora / name
        if not path.is_file():
            raise DataError(f"{path} is missing; run genepipe corpus fetch {name.partition('/')[0]}, or see --corpora")
        return path

    def documents(self, name: str) -> list[Document]:
        return list(formats.read(self.corpus_file(name)))

    def plot(self, name: str, draw: Callable[[Path], None]) -> None:
        if not plots.available():
            return self.say(plots.NO_MATPLOTLIB)
        with replacing_own(self.folder / name, b"<?xml"):
            draw(self.folder / name)

    def limited(self, items: Sequence[Item]) -> list[Item]:
        """At most `limit` of them, evenly spread."""
        return list(items[:: -(-len(items) // self.limit) or 1] if self.limit else items)

    def file(self, name: str, suffix: str, settings: object, write: Callable[[Path], None]) -> Path:
        """A file that `write` makes, atomically, unless one was made from equal `settings` by the same code.

        `settings` is anything with a stable repr. It should cover the data too; see `checksum`.
        """
        identity = repr((code_checksum(), self.development, self.limit, settings))
        path = self.folder / "work" / f"{name}.{hashlib.sha256(identity.encode()).hexdigest()[:12]}{suffix}"
        if not path.exists():
            self.say(name)
            path.parent.mkdir(parents=True, exist_ok=True)
            write(path)
        return path

    def result(self, name: str, settings: object, compute: Callable[[], Any]) -> Any:
        """The JSON value that `compute` gives, kept like a `file`."""

        def write(path: Path) -> None:
            content = json.dumps(compute()).encode()
            with atomic_write(path) as stream:
                stream.write(content)

        path = self.file(name, ".json", settings, write)
        try:
            return json.loads(path.read_bytes())
        except ValueError:
            raise DataError(f"{path} is damaged; delete it, and it will be made again") from None

    def checksum(self, name: str) -> str:
        return digest(self.corpus_file(name))
