"""Endpoints, and whether one can be reached from another machine. Nothing here opens a socket or looks up a name."""

import ipaddress
import re
from pathlib import Path
from typing import NamedTuple

from genepipe.errors import UsageError

DEFAULT_ENDPOINT = "tcp://127.0.0.1:5555"
_TCP = re.compile(r"tcp://(?P<host>\[[\w:.%]+\]|[\w.-]+|\*):(?P<port>\d{1,5}|\*)", re.ASCII)
_MAX_PATH_BYTES = 103  # of a Unix socket's address, on macOS; Linux has four more


class Address(NamedTuple):
    endpoint: str
    is_local: bool
    path: Path | None = None  # of an ipc socket


IN_PROCESS = Address("inproc://server", True)  # which no other process can reach


def parse_address(endpoint: str, *, to_bind: bool) -> Address:
    if endpoint.startswith("ipc://"):
        return _ipc(endpoint)
    match = _TCP.fullmatch(endpoint)
    if not match or (match["port"] != "*" and int(match["port"]) > 65535):
        raise UsageError(f"{endpoint!r} is not an endpoint; write tcp://127.0.0.1:PORT or ipc://PATH")
    host = "127.0.0.1" if match["host"].lower() == "localhost" else match["host"]
    if not to_bind and "*" in endpoint:
        raise UsageError(f"cannot connect to {endpoint}; give the host and the port that the other end listens on")
    return Address(f"tcp://{host}:{match['port']}", is_loopback(host))


def _ipc(endpoint: str) -> Address:
    name = endpoint.removeprefix("ipc://")
    if not name or name[0] in "@*":
        raise UsageError(f"{endpoint} names no file, so no permissions would protect it; write ipc://PATH")
    path = Path(name).expanduser() if name.startswith("~/") else Path(name)
    if len(bytes(path)) > _MAX_PATH_BYTES:
        raise UsageError(f"{endpoint}: a socket's path may have {_MAX_PATH_BYTES} bytes; choose a shorter one")
    return Address(f"ipc://{path}", True, path)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:  # a name may resolve to anything
        return False
