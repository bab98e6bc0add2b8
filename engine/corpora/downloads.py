"""Files over HTTP, and the members of archives."""

import http.client
import re
import tarfile
import urllib.error
import urllib.request
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from genepipe import __version__
from genepipe.core.atomic import atomic_write
from genepipe.errors import DataError

MAX_DOWNLOAD_BYTES = 4 << 30
MAX_MEMBER_BYTES = 200 << 20
TIMEOUT_SECONDS = 60

Advance = Callable[[int], object]


class NotFound(DataError):
    """The server has no such file."""


class Download(NamedTuple):
    name: str  # of the file, once it is downloaded
    url: str


def download(url: str, target: Path, advance: Advance) -> None:
    """`target` appears only if the whole file came."""
    with atomic_write(target) as file:
        for chunk in _chunks(url):
            file.write(chunk)
            advance(len(chunk))
            if file.tell() > MAX_DOWNLOAD_BYTES:
                raise DataError(f"{url}: past the limit of {MAX_DOWNLOAD_BYTES >> 30} GB; check the address")


def _chunks(url: str) -> Iterator[bytes]:
    try:
        request = urllib.request.Request(url, headers={"User-Agent": f"genepipe/{__version__}"})
        with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS) as response:
            while chunk := response.read(1 << 20):
                yield chunk
            if response.length:  # what Content-Length promised and never came
                raise DataError(f"{url}: the download stopped {response.length:,} bytes short; try again")
    except (OSError, ValueError, http.client.HTTPException) as error:
        kind = NotFound if isinstance(error, urllib.error.HTTPError) and error.code == 404 else DataError
        cause = getattr(error, "reason", error)
        raise kind(f"{url}: {cause}; try again, or take the file from a folder with --source or --downloads") from None


class Downloads:
    """A folder of downloads. A file that is already there is not asked for again."""

    def __init__(self, folder: Path, advance: Advance = lambda count: None) -> None:
        self._folder, self._advance = folder, advance

    def path(self, wanted: Download) -> Path:
        path = self._folder / wanted.name
        if not path.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            download(wanted.url, path, self._advance)
        return path

    def members(self, archive: Download, pattern: str) -> Iterator[tuple[str, bytes]]:
        """Each file whose path ends in `pattern`, under the pattern's first group. Nothing is unpacked to disk."""
        path = self.path(archive)
        try:
            with tarfile.open(path) as tar:
                for member in tar:
                    match = re.search(f"(?:^|/){pattern}$", member.name)
                    if match and member.isfile() and (file := tar.extractfile(member)):
                        if member.size > MAX_MEMBER_BYTES:
                            raise DataError(f"{path}: {member.name} is past the limit of {MAX_MEMBER_BYTES >> 20} MB")
                        yield match[1], file.read()
        except (tarfile.TarError, EOFError, zlib.error) as error:
            cause = str(error).splitlines()[0].rstrip(":")
            raise DataError(f"{path}: the archive is cut or damaged ({cause}); download it again") from None
