"""What `stats` counts, in constant memory."""

import math
from collections import Counter, deque

from genepipe.serving.protocol import Message, Reply

_RECENT = 10_000  # requests whose latency is kept
_PERCENTILES = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "max": 1.0}


class Tally:
    def __init__(self) -> None:
        self.requests = self._documents = 0
        self.ops: Counter[str] = Counter()
        self._errors: Counter[str] = Counter()
        self._latencies: deque[float] = deque(maxlen=_RECENT)

    def count(self, reply: Reply, seconds: float | None = None) -> None:
        self._documents += reply.documents
        if reply.code:
            self._errors[reply.code] += 1
        elif seconds is not None:
            self._latencies.append(seconds)

    def summary(self) -> Message:
        ranked = sorted(self._latencies)
        latency = {
            name: round(1000 * ranked[math.ceil(share * len(ranked)) - 1], 3) if ranked else None
            for name, share in _PERCENTILES.items()
        }
        return {
            "requests": self.requests,
            "ops": self.ops,
            "documents": self._documents,
            "errors": self._errors,
            "latency_ms": latency,
        }
