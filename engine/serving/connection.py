"""A client's requests under way, with their time-outs and retries. It never waits: its owner does, and calls `step`."""

import itertools
import math
import random
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import msgpack

from genepipe.errors import DataError
from genepipe.serving.protocol import BUSY, NO_ANSWER, STOPPING, Message, ServerError
from genepipe.serving.sockets import Dialer, is_readable

_IN_FLIGHT = 128  # half of a server's default queue; further calls wait here
_FIRST_PAUSE, _LONGEST_PAUSE = 0.005, 1.0

_jitter = random.SystemRandom()  # leaves the program's own seeded numbers alone

Outcome = Message | ServerError


class Patience(NamedTuple):
    timeout: float
    retries: int
    connect_timeout: float


@dataclass(slots=True, eq=False)
class Call:
    payload: bytes
    finish: Callable[[Outcome], None]
    due: float = 0  # when to send it, or, once sent, when to stop waiting
    is_sent: bool = False
    losses: int = 0
    refused_since: float | None = None
    pause: float = _FIRST_PAUSE


class Connection:
    def __init__(self, dialer: Dialer, patience: Patience) -> None:
        self.dialer, self._patience = dialer, patience
        self._waiting: deque[Call] = deque()
        self._calls: dict[bytes, Call] = {}  # by the frame that the server echoes
        self._numbers = itertools.count()
        self._absent_since: float | None = None

    def submit(self, request: Message, finish: Callable[[Outcome], None]) -> Call:
        try:
            call = Call(msgpack.packb(request), finish)
        except UnicodeEncodeError:
            raise DataError("a text holds half of a surrogate pair, which is no character; was it cut?") from None
        self.dialer.dial()
        self._waiting.append(call)
        return call

    def cancel(self, call: Call) -> None:
        self._calls = {number: other for number, other in self._calls.items() if other is not call}
        if call in self._waiting:
            self._waiting.remove(call)
        if not self._calls and not self._waiting:
            self._absent_since = None

    def fail_all(self, message: str) -> None:
        calls = [*self._calls.values(), *self._waiting]
        self._calls, self._waiting, self._absent_since = {}, deque(), None
        for call in calls:
            call.finish(ServerError(NO_ANSWER, message))

    def step(self) -> float:
        """Do all that can be done now. Returns the seconds until the next step is due, if nothing arrives."""
        while True:
            was_cut = self.dialer.was_cut()
            while is_readable(self.dialer.socket):
                frames = self.dialer.socket.recv_multipart()
                if frames[0] in self._calls:  # or else it is late, and was answered or given up
                    self._receive(frames[0], frames[-1])
            now = time.monotonic()
            for number, call in list(self._calls.items()):
                if call.is_sent and (was_cut or now >= call.due):
                    self._lose(number, was_cut)
            due = self._send(now) if self.dialer.is_connected else self._await_server(now)
            # A send may swallow the wake-up for a message that came meanwhile.
            if not is_readable(self.dialer.socket):
                return due - now

    def _send(self, now: float) -> float:
        self._absent_since = None
        while self._waiting and len(self._calls) < _IN_FLIGHT:
            self._calls[b"%d" % next(self._numbers)] = self._waiting.popleft()
        for number, call in self._calls.items():
            if not call.is_sent and now >= call.due:
                self.dialer.send(number, b"", call.payload)
                call.is_sent, call.due = True, now + self._patience.timeout
        return min((call.due for call in self._calls.values()), default=math.inf)

    def _await_server(self, now: float) -> float:
        if not self._calls and not self._waiting:
            self._absent_since = None
            return math.inf
        if self._absent_since is None:
            self._absent_since = now
        seconds = self._patience.connect_timeout
        if now < self._absent_since + seconds and not self.dialer.is_denied:
            return self._absent_since + seconds
        message = self.dialer.absence(seconds, "is genepipe serve running there?")
        self.dialer.hang_up()
        self.fail_all(message)
        return math.inf

    def _receive(self, number: bytes, payload: bytes) -> None:
        call, outcome, now = self._calls[number], self._decode(payload), time.monotonic()
        if isinstance(outcome, ServerError) and outcome.code in (BUSY, STOPPING):
            call.refused_since = call.refused_since or now
            if now - call.refused_since < self._patience.timeout:
                call.is_sent, call.due = False, now + call.pause * _jitter.uniform(0.5, 1)
                call.pause = min(2 * call.pause, _LONGEST_PAUSE)
                return
        self._calls.pop(number).finish(outcome)

    def _decode(self, payload: bytes) -> Outcome:
        try:
            reply: Message = msgpack.unpackb(payload)
            return reply if reply["ok"] else ServerError(reply["error"]["code"], reply["error"]["message"])
        except (ValueError, TypeError, KeyError):
            return ServerError(NO_ANSWER, f"{self.dialer.endpoint} is not a genepipe server; check the endpoint")

    def _lose(self, number: bytes, was_cut: bool) -> None:
        call = self._calls[number]
        call.is_sent, call.due, call.losses = False, 0, call.losses + 1
        if call.losses > self._patience.retries:
            if was_cut:
                cause = "closed the connection; it stopped, or the request is far past its size limit"
            else:
                cause = f"sent no reply in {self._patience.timeout:g} s; see its log, or raise the time-out"
            message = f"{self.dialer.endpoint} {cause} (attempts: {call.losses})"
            self._calls.pop(number).finish(ServerError(NO_ANSWER, message))
