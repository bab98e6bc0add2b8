"""The HTTP side: a thread that passes each request to the server's own socket, as one more ZeroMQ client.

So the queue, the limits and the shutdown exist once, and HTTP connections take turns with the other clients.
"""

import asyncio
import logging
import os
import socket
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib.resources import files

import msgpack
import msgspec
import zmq
import zmq.asyncio
from aiohttp import web

from genepipe.errors import GenepipeError
from genepipe.serving import openapi, protocol
from genepipe.serving.http_access import Access
from genepipe.serving.http_requests import work_request
from genepipe.serving.protocol import HTTP_STATUS, MEDIA_TYPES, ServerError
from genepipe.serving.server import FAREWELL_SECONDS, Limits
from genepipe.serving.sockets import BACKLOG, Socket

log = logging.getLogger(__name__)
logging.getLogger("aiohttp.server").disabled = True  # it would quote a malformed request

_ENDPOINT = "inproc://http"
_IDLE_SECONDS = 75
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self'; "
    "style-src 'unsafe-inline'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
}
_EXTRA_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "1"}}


class Gateway:
    def __init__(self, access: Access, limits: Limits) -> None:
        self._access, self._limits = access, limits
        self._unread: Counter[asyncio.Transport] = Counter()
        self._stopping = asyncio.Event()
        page = files(__package__) / "page"
        self._files = {  # these hold nothing private, and need no token
            "/": ((page / "index.html").read_bytes(), "text/html"),
            "/page.js": ((page / "page.js").read_bytes(), "text/javascript"),
            "/openapi.json": (msgspec.json.encode(openapi.description()), "application/json"),
        }

    @contextmanager
    def serving(self, router: Socket) -> Iterator[str]:
        """Gives the URL. Leaving the block abandons the connections that are still open."""
        router.bind(_ENDPOINT)
        self._context = zmq.asyncio.Context.shadow(router.context)
        host, port = self._access.host, self._access.port
        shown, family = (f"[{host}]", socket.AF_INET6) if ":" in host else (host, socket.AF_INET)
        try:
            listening = socket.create_server((host, port), family=family, backlog=BACKLOG)
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such host"
            raise GenepipeError(f"cannot bind {shown}:{port}: {cause}; choose another --http") from None
        loop = asyncio.new_event_loop()
        self._task = loop.create_task(self._serve(listening))

        def run() -> None:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(asyncio.wait([self._task]))

        with listening, ThreadPoolExecutor(1) as thread:
            thread.submit(run)
            try:
                yield f"http://{shown}:{listening.getsockname()[1]}"
            finally:
                self._tell(self._task.cancel)

    def finish(self) -> bool:
        """Take no more connections, and tell whether the last one has ended."""
        self._tell(self._stopping.set)
        return self._task.done()

    def _tell(self, order: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # the loop has ended
            self._task.get_loop().call_soon_threadsafe(order)

    async def _serve(self, listening: socket.socket) -> None:
        app = web.Application(client_max_size=self._limits.request_bytes)
        app.router.add_route("*", "/{op:.*}", self._handle)
        runner = web.AppRunner(
            app,
            access_log=None,
            handler_cancellation=True,
            keepalive_timeout=_IDLE_SECONDS,
            shutdown_timeout=FAREWELL_SECONDS,
        )
        await runner.setup()
        await web.SockSite(runner, listening, backlog=BACKLOG).start()
        await self._stopping.wait()
        await runner.cleanup()

    async def _handle(self, request: web.Request) -> web.Response:
        status = 200
        try:
            body, kind = self._files.get(request.path) or await self._answer(request)
        except ServerError as error:
            refusal = {"ok": False, "error": {"code": error.code, "message": error.message}}
            status, body, kind = HTTP_STATUS[error.code], _json(refusal), "application/json"
        headers = _HEADERS | _EXTRA_HEADERS.get(status, {})
        response = web.Response(body=body, status=status, content_type=kind, charset="utf-8", headers=headers)
        if request.transport:
            with self._holding(request.transport, len(body)), suppress(ConnectionError):
                await response.prepare(request)
                await response.write_eof()
        return response

    async def _answer(self, request: web.Request) -> tuple[bytes, str]:
        self._access.check(request.headers)
        op = request.match_info["op"]
        if op not in protocol.WORK_OPS:
            payload = msgpack.packb({"op": op})
        elif request.method != "POST":
            raise ServerError(protocol.BAD_REQUEST, f"POST the text to /{op}, as curl --data-binary @FILE does")
        else:
            body = await self._read(request)
            payload = work_request(op, request.query.items(), body, request.content_type, request.charset)
        reply = msgpack.unpackb(await self._ask(payload))
        if not reply["ok"]:
            raise ServerError(**reply["error"])
        if "output" in reply:
            return reply["output"], MEDIA_TYPES[reply["format"]]
        return _json(reply), "application/json"

    async def _read(self, request: web.Request) -> bytes:
        limit = self._limits.request_bytes
        try:
            if (request.content_length or 0) <= limit:
                return await request.read()
        except web.RequestPayloadError:
            raise ServerError(protocol.MALFORMED, "the body does not fit its Content-Encoding or its length") from None
        except web.HTTPRequestEntityTooLarge:
            pass
        raise protocol.too_large(limit)

    async def _ask(self, payload: bytes) -> bytes:
        try:
            dealer = self._context.socket(zmq.DEALER)
        except zmq.ZMQError:
            raise ServerError(protocol.BUSY, "too many requests are under way; try again shortly") from None
        with dealer:
            dealer.linger = 0
            dealer.connect(_ENDPOINT)
            await dealer.send(payload, copy=False)
            return await dealer.recv()

    @contextmanager
    def _holding(self, connection: asyncio.Transport, size: int) -> Iterator[None]:
        """Bounds the replies that wait for their clients to read, as the server's `Outbox` does."""
        self._unread[connection] = size
        while len(self._unread) > 1 and self._unread.total() > self._limits.held_bytes:
            [(worst, _)] = self._unread.most_common(1)
            log.warning("dropped a reply to an HTTP client that does not read")
            del self._unread[worst]
            worst.abort()
        try:
            yield
        finally:
            del self._unread[connection]


def _json(reply: object) -> bytes:
    return msgspec.json.encode(reply) + b"\n"
