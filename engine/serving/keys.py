"""CURVE keys, in the certificate files that pyzmq and CZMQ read."""

import os
import stat
import struct
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import zmq
from zmq.auth import load_certificate
from zmq.utils import z85

from genepipe.errors import UsageError

PUBLIC_SUFFIX, SECRET_SUFFIX = ".key", ".key_secret"
_KEY_CHARS = 40

KeyFile = str | os.PathLike[str]


class KeyPair(NamedTuple):
    public: bytes
    secret: bytes


def make_keys(name: KeyFile) -> tuple[Path, Path]:
    """Write NAME.key and NAME.key_secret, or neither."""
    public, secret = (key.decode() for key in zmq.curve_keypair())
    public_path, secret_path = (Path(f"{name}{suffix}") for suffix in (PUBLIC_SUFFIX, SECRET_SUFFIX))
    body = f'metadata\ncurve\n    public-key = "{public}"\n'
    with ExitStack() as undo:
        for path, mode, content in (
            (secret_path, 0o600, f'#   Secret CURVE key: show it to nobody.\n{body}    secret-key = "{secret}"\n'),
            (public_path, 0o644, f"#   Public CURVE key: give it to the other end.\n{body}"),
        ):
            try:
                descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
            except FileExistsError:
                raise UsageError(f"{path} exists, and a key is never overwritten; choose another name") from None
            undo.callback(path.unlink)
            with os.fdopen(descriptor, "w") as file:
                file.write(content)
        undo.pop_all()
    return public_path, secret_path


def read_pair(path: KeyFile) -> KeyPair:
    public, secret = _read(path)
    if secret is None:
        raise UsageError(f"{path} holds no secret key; give the {SECRET_SUFFIX} file")
    check_private(path, "secret key")
    if zmq.curve_public(secret) != public:
        raise UsageError(f"{path}: the two keys are not a pair; make new ones with genepipe keygen")
    return KeyPair(public, secret)


def check_private(path: KeyFile, secret: str) -> None:
    if Path(path).stat().st_mode & stat.S_IROTH:
        raise UsageError(f"{path}: every user can read this {secret}; run chmod 600 on it")


def read_public(path: KeyFile) -> bytes:
    return _read(path)[0]


def read_allowed(paths: Iterable[KeyFile]) -> frozenset[bytes]:
    """The public keys in these files, and in the .key files of these folders."""
    files: list[Path] = []
    for path in map(Path, paths):
        found = [*path.glob(f"[!.]*{PUBLIC_SUFFIX}")] if path.is_dir() else [path]
        if not found:
            raise UsageError(f"{path} holds no {PUBLIC_SUFFIX} file; copy the clients' public keys there")
        files += found
    return frozenset(map(read_public, files))


def _read(path: KeyFile) -> tuple[bytes, bytes | None]:
    if not Path(path).is_file():
        raise UsageError(f"{path}: no such key file; make one with genepipe keygen")
    try:
        public, secret = load_certificate(path)
        if all(len(key) == _KEY_CHARS and z85.encode(z85.decode(key)) == key for key in (public, secret or public)):
            return public, secret
    except (ValueError, LookupError, struct.error):
        pass
    raise UsageError(f"{path} is not a CURVE key, or is damaged; make one with genepipe keygen")
