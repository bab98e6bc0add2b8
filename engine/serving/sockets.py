"""Sockets with safe defaults: this machine only, unless CURVE encrypts the link and both ends know each other."""

import errno
import logging
import math
import os
import socket
import stat
import struct
import weakref
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import zmq

from genepipe.errors import GenepipeError, UsageError
from genepipe.serving.addresses import Address, parse_address
from genepipe.serving.keys import KeyFile, read_allowed, read_pair, read_public

Socket = zmq.Socket[bytes]

log = logging.getLogger(__name__)

_DOMAIN = "genepipe"
BACKLOG = 1024
_REFUSALS = zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
_WATCHED = zmq.EVENT_HANDSHAKE_SUCCEEDED | zmq.EVENT_DISCONNECTED | zmq.EVENT_HANDSHAKE_FAILED_AUTH | _REFUSALS


class Listener:
    """An endpoint to bind, and who may use it. Making one checks both, and opens nothing."""

    def __init__(self, endpoint: str | Address, key: KeyFile | None = None, allow: Sequence[KeyFile] = ()) -> None:
        self.address = parse_address(endpoint, to_bind=True) if isinstance(endpoint, str) else endpoint
        if not self.address.is_local and not (key and allow):
            raise UsageError(
                f"{endpoint} is open to other machines; bind tcp://127.0.0.1:PORT or ipc://PATH, "
                "or give CURVE keys with --key and --allow (see genepipe keygen)"
            )
        if bool(key) != bool(allow):
            raise UsageError("CURVE needs both --key, this end's secret key, and --allow, the clients' public keys")
        self._pair = read_pair(key) if key else None
        self._allowed = read_allowed(allow)

    def callback(self, domain: str, key: bytes) -> bool:
        """What pyzmq's authenticator asks about each new client."""
        if key not in self._allowed:
            log.info("refused a client with the key %s", key.decode())
        return key in self._allowed

    @contextmanager
    def bound(self, *, max_frame: int, high_water: int, linger: float) -> Iterator[Socket]:
        """A ROUTER whose sends fail, and do not vanish, when the peer is full or gone."""
        with ExitStack() as stack:
            context = stack.enter_context(zmq.Context())
            if self._pair:
                from zmq.auth.thread import ThreadAuthenticator

                authenticator = ThreadAuthenticator(context)
                authenticator.configure_curve_callback(_DOMAIN, self)
                authenticator.start()
                stack.callback(authenticator.stop)
            router = stack.enter_context(_socket(context, zmq.ROUTER, self.address))
            router.router_mandatory, router.maxmsgsize, router.hwm = True, max_frame, high_water
            router.linger, router.backlog = round(linger * 1000), BACKLOG
            if self._pair:
                router.curve_publickey, router.curve_secretkey = self._pair
                router.curve_server, router.zap_domain = True, _DOMAIN.encode()
            try:
                if self.address.path:
                    router.use_fd = stack.enter_context(_private_socket(self.address.path))
                router.bind(self.address.endpoint)
            except (OSError, zmq.ZMQError) as error:
                cause = os.strerror(error.errno) if error.errno else error
                raise GenepipeError(f"cannot bind {self.address.endpoint}: {cause}; choose another endpoint") from None
            yield router


@contextmanager
def _private_socket(path: Path) -> Iterator[int]:
    """A listening descriptor for libzmq to own. Its own bind would delete what is there, and let everyone in."""
    if _is_socket(path) and _is_abandoned(path):
        path.unlink()
    with socket.socket(socket.AF_UNIX) as listening:
        listening.bind(str(path))
        ours = path.lstat()
        try:
            path.chmod(0o600)  # nobody can connect before listen()
            listening.listen(BACKLOG)
            listening.setblocking(False)
            yield listening.detach()
        finally:
            with suppress(FileNotFoundError):
                if os.path.samestat(path.lstat(), ours):
                    path.unlink()


def _is_socket(path: Path) -> bool:
    try:
        mode = path.lstat().st_mode
    except FileNotFoundError:
        return False
    if not stat.S_ISSOCK(mode):
        raise GenepipeError(f"{path} exists and is not a socket; choose another endpoint")
    return True


def _is_abandoned(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        return probe.connect_ex(str(path)) == errno.ECONNREFUSED


class Dialer:
    """A DEALER that knows whether its peer is there, which ZeroMQ otherwise hides."""

    def __init__(self, endpoint: str, key: KeyFile | None = None, server_key: KeyFile | None = None) -> None:
        address = parse_address(endpoint, to_bind=False)
        if not address.is_local and not (key and server_key):
            raise UsageError(
                f"the text would travel to {endpoint} unencrypted; use tcp://127.0.0.1:PORT or ipc://PATH, "
                "or give CURVE keys with --key and --server-key (see genepipe keygen)"
            )
        if bool(key) != bool(server_key):
            raise UsageError("CURVE needs both --key, this end's secret key, and --server-key, the other's public key")
        if address.path:
            _is_socket(address.path.resolve())
        keys = (*read_pair(key), read_public(server_key)) if key and server_key else None
        self.endpoint, self._path = address.endpoint, address.path
        self.is_connected = self.is_denied = self._is_dialing = self._is_mismatched = False
        context = zmq.Context()
        self.socket = _socket(context, zmq.DEALER, address)
        self.socket.hwm = 0  # its users bound what is under way
        if keys:
            self.socket.curve_publickey, self.socket.curve_secretkey, self.socket.curve_serverkey = keys
        self.socket.monitor("inproc://events", _WATCHED)
        self.events = context.socket(zmq.PAIR)
        self.events.hwm = 0  # libzmq would wait for a full monitor
        self.events.connect("inproc://events")
        self._poller = zmq.Poller()
        for watched in (self.socket, self.events):
            self._poller.register(watched, zmq.POLLIN)
        self.close = weakref.finalize(self, _close, self.socket, self.events, os.getpid())

    def dial(self) -> None:
        if not self._is_dialing:
            self._is_dialing, self.is_denied, self._is_mismatched = True, False, False
            try:
                self.socket.connect(self.endpoint)
            except zmq.ZMQError as error:
                raise GenepipeError(f"cannot connect to {self.endpoint}: {error.strerror}") from None

    def hang_up(self) -> None:
        self._is_dialing = self.is_connected = False
        with suppress(zmq.ZMQError):
            self.socket.disconnect(self.endpoint)

    def send(self, *frames: bytes | memoryview) -> None:
        with suppress(zmq.Again):  # the connection is gone, and an event will say so
            self.socket.send_multipart(frames, zmq.DONTWAIT)

    def wait(self, seconds: float | None) -> None:
        """Until a message or an event has come."""
        self._poller.poll(None if seconds is None else math.ceil(min(max(seconds, 0), 3600) * 1000))

    def was_cut(self) -> bool:
        """Take in the events so far, and tell whether an open connection has ended."""
        cut = False
        while is_readable(self.events):
            (event,) = struct.unpack_from("=H", self.events.recv_multipart()[0])
            cut |= self.is_connected and event == zmq.EVENT_DISCONNECTED
            self.is_connected = event == zmq.EVENT_HANDSHAKE_SUCCEEDED
            self.is_denied |= event == zmq.EVENT_HANDSHAKE_FAILED_AUTH
            self._is_mismatched = not self.is_connected and (self._is_mismatched or bool(event & _REFUSALS))
        return cut

    def absence(self, seconds: float, remedy: str) -> str:
        """Why there is no connection."""
        if self.is_denied:
            return f"{self.endpoint} does not allow this key; add its public half to --allow there"
        if self._is_mismatched:
            return f"the handshake with {self.endpoint} failed; check the endpoint, --key and --server-key"
        if self._path and self._path.exists() and not os.access(self._path, os.W_OK):
            return f"{self.endpoint} is private to another user; ask for a tcp://127.0.0.1 endpoint"
        return f"nothing answered at {self.endpoint} in {seconds:g} s; {remedy}"


def _close(dealer: Socket, events: Socket, owner: int) -> None:
    if os.getpid() == owner:
        dealer.disable_monitor()
        events.close(0)
        dealer.close()
        dealer.context.term()


def _socket(context: zmq.Context[Socket], kind: int, address: Address) -> Socket:
    made = context.socket(kind)
    made.linger, made.ipv6 = 0, address.endpoint.startswith("tcp://[")
    # A machine that loses power closes no connection. These notice it in about a minute.
    made.tcp_keepalive, made.tcp_keepalive_idle, made.tcp_keepalive_intvl, made.tcp_keepalive_cnt = 1, 30, 10, 3
    return made


def is_readable(watched: Socket) -> bool:
    return bool(int(watched.get(zmq.EVENTS)) & zmq.POLLIN.value)
