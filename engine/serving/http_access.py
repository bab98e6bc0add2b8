"""Who may use the HTTP side. Nothing here opens a socket."""

import hmac
import re
from collections.abc import Mapping
from pathlib import Path

from genepipe.errors import UsageError
from genepipe.serving import protocol
from genepipe.serving.addresses import is_loopback, parse_address
from genepipe.serving.keys import check_private
from genepipe.serving.protocol import ServerError

_TOKEN = re.compile(rb"[!-~]{16,1000}")
_MAKE_TOKEN = "make one with: (umask 077; openssl rand -hex 32 > FILE)"


class Access:
    """HOST:PORT to bind, and the token that clients must show. Making one checks both."""

    def __init__(self, place: str, token_file: str | None = None) -> None:
        try:
            address = parse_address(f"tcp://{place}", to_bind=True)
        except UsageError:
            raise UsageError(f"--http takes HOST:PORT, such as 127.0.0.1:8000, and not {place!r}") from None
        if not address.is_local and token_file is None:
            raise UsageError(f"{place} is open to other machines; use 127.0.0.1:PORT, or give a --token-file")
        host, _, port = address.endpoint.removeprefix("tcp://").rpartition(":")
        self.host, self.port = host.strip("[]").replace("*", "0.0.0.0"), int(port.replace("*", "0"))
        self._token = None if token_file is None else _read_token(token_file)

    def check(self, headers: Mapping[str, str]) -> None:
        if self._token:
            scheme, _, shown = headers.get("Authorization", "").encode(errors="replace").partition(b" ")
            if not (hmac.compare_digest(shown.strip(), self._token) and scheme.lower() == b"bearer"):
                raise ServerError(protocol.UNAUTHORIZED, "send the server's token, as Authorization: Bearer TOKEN")
            return
        # Any web page can make its reader's browser call this port, even under the page's own host name.
        host = headers.get("Host", "localhost")
        name = re.sub(r":\d+$", "", host).lower()
        if not (name == "localhost" or is_loopback(name)) or headers.get("Origin") not in (None, f"http://{host}"):
            message = "without a token, only localhost and the server's own page may ask; see serve --token-file"
            raise ServerError(protocol.FORBIDDEN, message)


def _read_token(path: str) -> bytes:
    if not Path(path).is_file():
        raise UsageError(f"{path}: no such token file; {_MAKE_TOKEN}")
    check_private(path, "token")
    if not _TOKEN.fullmatch(token := Path(path).read_bytes().strip()):
        raise UsageError(f"{path}: a token is 16 to 1,000 ASCII characters with no space; {_MAKE_TOKEN}")
    return token
