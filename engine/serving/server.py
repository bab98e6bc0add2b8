"""The server's loop: one thread that takes requests, queues them for the workers, and sends the replies."""

from __future__ import annotations

import gc
import logging
import os
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import zmq

from genepipe import __version__
from genepipe.core import pool
from genepipe.serving import protocol
from genepipe.serving.addresses import IN_PROCESS
from genepipe.serving.protocol import MIB, Message, Reply, ServerError
from genepipe.serving.queues import FairQueue, Job, Outbox
from genepipe.serving.service import Service
from genepipe.serving.sockets import Listener, Socket, is_readable
from genepipe.serving.tally import Tally

if TYPE_CHECKING:
    from genepipe.serving.gateway import Gateway

log = logging.getLogger(__name__)

_TICK_MS = 100  # how soon a signal or a deadline is noticed
_RETRY_MS = 2  # a ROUTER cannot be polled for room at one peer
_HIGH_WATER = 16  # messages that ZeroMQ may hold for each client, each way
_BURST = 64  # requests taken between two looks at the workers
_LAST_BURST = 10_000
_UNREAD_BYTES = 32 * MIB  # a client with more than this waiting for it gets no more work done
FAREWELL_SECONDS = 5  # for a client to read its last replies


@dataclass(frozen=True)
class Limits:
    workers: int
    queue: int
    deadline: float
    request_bytes: int

    @property
    def held_bytes(self) -> int:
        """Of the queue, of the unread replies, and of a frame that still gets an answer."""
        return max(4 * self.request_bytes, 512 * MIB)


class Server:
    """`stop` and `reload` only set a flag, so a signal handler may call them."""

    def __init__(
        self, listener: Listener, load: Callable[[], Service], limits: Limits, gateway: Gateway | None = None
    ) -> None:
        self._listener, self._load, self._limits, self._gateway = listener, load, limits, gateway
        self._queue = FairQueue(limits.queue, limits.held_bytes)
        self._poller = zmq.Poller()
        self._tally = Tally()
        self._wants_stop = self._wants_reload = self._is_stopping = False
        self._reloads = self._failed_reloads = 0
        self._started = time.monotonic()

    def stop(self) -> None:
        self._wants_stop = True

    def reload(self) -> None:
        self._wants_reload = True

    def run(self) -> None:
        limits = self._limits
        self._service = self._load()
        poller = self._poller, int(zmq.POLLIN), int(zmq.POLLOUT)
        self._pool = pool.Pool(self._service.answer, limits.workers, self._next, limits.deadline, poller, log.warning)
        bound = self._listener.bound(max_frame=limits.held_bytes, high_water=_HIGH_WATER, linger=FAREWELL_SECONDS)
        with bound as router, closing(self._pool), ExitStack() as stack:
            places = [] if self._listener.address == IN_PROCESS else [router.getsockopt_string(zmq.LAST_ENDPOINT)]
            self._outbox = Outbox(router, limits.held_bytes)
            self._poller.register(router, zmq.POLLIN)
            self._pool.dispatch()
            if self._gateway:
                places.append(stack.enter_context(self._gateway.serving(router)))
            log.info("listening on %s with %d workers: %s", " and ".join(places), limits.workers, self._model_list())
            while not self._is_stopping or self._queue or self._pool.running:
                self._turn(router)
            farewell = time.monotonic() + FAREWELL_SECONDS
            while ((self._gateway and not self._gateway.finish()) or self._outbox.size) and time.monotonic() < farewell:
                self._turn(router)
        log.info("stopped after %d requests", self._tally.requests)

    def _turn(self, router: Socket) -> None:
        now = time.monotonic()  # before the poll, so that a stall of this process is not blamed on a worker
        is_draining = self._outbox.size and now - self._outbox.last_progress < 1
        ready = dict(self._poller.poll(_RETRY_MS if is_draining else _TICK_MS))
        has_requests = ready.pop(router, None)
        for descriptor in ready:
            self._pool.attend(descriptor)
        self._pool.enforce_deadlines(now)
        if self._wants_reload:
            self._reload()
        self._pool.dispatch()
        if self._wants_stop and not self._is_stopping:
            self._take(router, _LAST_BURST)
            self._is_stopping = True
            log.info("stopping once %d accepted requests are answered", len(self._queue) + self._pool.running)
        elif has_requests:
            self._take(router, _BURST)
        self._outbox.retry()

    def _take(self, router: Socket, most: int) -> None:
        for _ in range(most):
            if not is_readable(router):
                return
            *envelope, payload = frames = router.recv_multipart()
            job = Job(envelope, payload, sum(map(len, frames[1:])), time.monotonic())
            self._tally.requests += 1
            try:
                self._admit(job)
            except ServerError as error:
                self._reply(job, protocol.failure(error.code, error.message))

    def _admit(self, job: Job) -> None:
        if job.size > (limit := self._limits.request_bytes):
            raise protocol.too_large(limit)
        op = protocol.read_op(job.payload)
        self._tally.ops[op] += 1
        if op not in protocol.WORK_OPS:
            self._reply(job, protocol.success(self._health() if op == "health" else self._stats()))
        elif self._is_stopping:
            raise ServerError(protocol.STOPPING, "the server is shutting down; send it again when it is back")
        elif self._outbox.backlog(job.client) > _UNREAD_BYTES:
            raise ServerError(protocol.BUSY, "too many replies are waiting for this client; read them first")
        else:
            refused = self._queue.add(job)
            self._pool.dispatch()
            for loser in refused:
                self._reply(loser, protocol.failure(protocol.BUSY, "the server's queue is full; try again shortly"))

    def _next(self) -> pool.Job | None:
        return pool.Job((job := self._queue.take()).payload, partial(self._finish, job)) if self._queue else None

    def _finish(self, job: Job, reply: Reply | pool.Death) -> None:
        if isinstance(reply, pool.Death):
            message = f"the request failed twice: its worker {reply.cause}; send fewer or shorter documents"
            reply = protocol.failure(protocol.DEADLINE if reply.overran else protocol.WORKER_DIED, message)
        self._reply(job, reply, time.monotonic() - job.arrived)

    def _reply(self, job: Job, reply: Reply, seconds: float | None = None) -> None:
        if not self._outbox.send([*job.envelope, reply.payload]):
            self._outbox.undelivered += self._queue.forget(job.client)
        self._tally.count(reply, seconds)

    def _reload(self) -> None:
        self._wants_reload = False
        try:
            self._service = self._load()
        except Exception as error:  # whatever is wrong with the new models, the old ones still work
            self._failed_reloads += 1
            log.error("reload failed, keeping the old models: %s: %s", type(error).__name__, error)
        else:
            self._reloads += 1
            self._pool.renew(self._service.answer)
            log.info("reloaded: %s", self._model_list())
        gc.collect()

    def _model_list(self) -> str:
        return ", ".join(f"{name} ({about['checksum'][:12]})" for name, about in self._service.models.items())

    def _health(self) -> Message:
        return {
            "status": "stopping" if self._is_stopping else "serving",
            "version": __version__,
            "protocol": protocol.VERSION,
            "workers": len(self._pool.pids),
            "models": self._service.models,
            "index_checksum": self._service.index_checksum,
            "max_request_bytes": self._limits.request_bytes,
        }

    def _stats(self) -> Message:
        return {
            **self._health(),
            **self._tally.summary(),
            "uptime_seconds": round(time.monotonic() - self._started, 3),
            "queue_depth": len(self._queue),
            "running": self._pool.running,
            "undelivered": self._outbox.undelivered,
            "unread_bytes": self._outbox.size,
            "restarts": self._pool.restarts,
            "reloads": self._reloads,
            "failed_reloads": self._failed_reloads,
            "pid": os.getpid(),
            "worker_pids": self._pool.pids,
        }
