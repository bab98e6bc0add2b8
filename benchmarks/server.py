"""The server's latency and soak test. Exits with 1 if a target is missed.

GENEPIPE_DATA=FOLDER python benchmarks/server.py [latency] [soak] [calm]
"""

import argparse
import itertools
import lzma
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import msgpack
import psutil
import zmq

from genepipe import Client, Document, Tagger
from genepipe.formats.jsonl import plain, record_of
from genepipe.pipeline import Pipeline
from genepipe.pipeline.components import Merge
from genepipe.serving.sockets import Socket

GENEPIPE = [sys.executable, "-m", "genepipe"]
PATIENCE = 120
MEMORY_GROWTH = 1.05
MEMORY_SAMPLES = 100


@contextmanager
def serving(*arguments: object) -> Iterator[tuple[psutil.Process, str]]:
    """The server's process and endpoint."""
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("w") as log:
        endpoint = f"ipc://{folder}/socket"
        with subprocess.Popen([*GENEPIPE, "serve", "--bind", endpoint, *map(str, arguments)], stderr=log) as process:
            try:
                with Client(endpoint, connect_timeout=PATIENCE) as client:
                    client.health()
                yield psutil.Process(process.pid), endpoint
            finally:
                process.terminate()
        if process.returncode:
            raise RuntimeError(f"the server ended with {process.returncode}: {Path(log.name).read_text()}")


def connect(endpoint: str, kind: int) -> Socket:
    socket: Socket = zmq.Context.instance().socket(kind)
    socket.linger, socket.rcvtimeo = 0, PATIENCE * 1000
    socket.connect(endpoint)
    return socket


def request(texts: Iterable[str]) -> bytes:
    documents = [{"id": str(n), "text": text} for n, text in enumerate(texts)]
    return bytes(msgpack.packb({"op": "tag", "documents": documents}))


def latency(abstracts: list[str], model: str) -> bool:
    """A plain REQ client. No abstract is sent twice, since its words would then all be cached."""
    earlier, timed = abstracts[:-1000], abstracts[-1000:]
    tagger = Tagger(model)
    list(tagger.pipe(earlier))
    with serving("--model", model) as (_, endpoint), connect(endpoint, zmq.REQ) as socket:

        def round_trip(texts: list[str]) -> None:
            socket.send(request(texts))
            assert msgpack.unpackb(socket.recv())["ok"]

        def milliseconds(work: Callable[[str], object], texts: list[str]) -> list[float]:
            times = []
            for text in texts:
                start = time.perf_counter()
                work(text)
                times.append(1000 * (time.perf_counter() - start))
            return statistics.quantiles(times, n=100)

        cold = milliseconds(lambda text: round_trip([text]), earlier[:200])
        round_trip(earlier)
        warm = milliseconds(lambda text: round_trip([text]), timed)
        again = milliseconds(lambda text: round_trip([text]), timed)
    for name, times in (
        ("round trip, a server's first 200 abstracts", cold),
        (f"round trip, new abstracts after {len(earlier):,} others", warm),
        ("round trip, abstracts seen before", again),
        ("Tagger.tag alone, new abstracts", milliseconds(tagger.tag, timed)),
        ("Tagger.tag alone, abstracts seen before", milliseconds(tagger.tag, timed)),
    ):
        print(f"{name:50} median {times[49]:.2f} ms, p99 {times[98]:.2f} ms")
    return warm[49] <= 2


def soak(
    texts: list[str], model: str, requests: int, clients: int = 32, kills: int = 200, reloads: int = 40
) -> Counter[str]:
    """Plain DEALER clients, while workers are killed and the model file is overwritten in place and reloaded.

    The file holds by turns two models that disagree, and a cut one. Returns the counts.
    """
    with tempfile.TemporaryDirectory() as folder:
        path, first = Path(folder, "soak.model"), Pipeline.load(model)
        contents, answers = [], []
        for version in (first.changed(Merge, threshold=0.99, thresholds={}), first):
            version.save(path)
            contents.append(path.read_bytes())
            answers.append([plain(record_of(d)) for d in Tagger(version).pipe(Document("0", text) for text in texts)])
        overwrites = itertools.cycle([contents[0], contents[0][:-1000], contents[1]])
        counts, replies, memory, choose = Counter[str](), Counter[int](), list[list[int]](), random.Random(0).choice
        with serving("--model", path, "--workers", 2) as (server, endpoint), Client(endpoint) as observer:

            def disturb(done: int) -> None:
                if done % (requests // MEMORY_SAMPLES) == 0:
                    memory.append([server.memory_info().rss, largest_worker(server)])
                if kills and done % (requests // kills) == 2:
                    with suppress(psutil.NoSuchProcess):
                        choose(server.children()).kill()
                if reloads and done % (requests // reloads) == 1:
                    path.write_bytes(next(overwrites))
                    server.send_signal(signal.SIGHUP)

            def check(number: int, reply: dict[str, Any]) -> None:
                replies[number] += 1
                if not reply["ok"]:
                    counts[reply["error"]["code"]] += 1
                    return
                agrees = [reply["documents"] == [own[number % len(texts)]] for own in answers]
                counts["right" if any(agrees) else "wrong"] += 1
                if sum(agrees) == 1:
                    counts[f"only model {agrees.index(True) + 1}'s"] += 1

            sockets, poller, numbers = (
                [connect(endpoint, zmq.DEALER) for _ in range(clients)],
                zmq.Poller(),
                dict[int, Socket](),
            )

            def ask(socket: Socket) -> None:
                if (number := len(numbers)) < requests:
                    numbers[number] = socket
                    socket.send_multipart([b"%d" % number, request([texts[number % len(texts)]])])

            for socket in sockets * 2:
                poller.register(socket, zmq.POLLIN)
                ask(socket)
            while len(replies) < requests and (ready := poller.poll(PATIENCE * 1000)):
                for socket, _ in ready:
                    number, payload = socket.recv_multipart()
                    counts["misdelivered"] += numbers[int(number)] is not socket
                    check(int(number), msgpack.unpackb(payload))
                    ask(socket)
                    if len(replies) < requests:
                        disturb(len(replies))
            stats = observer.stats()
        counts["unanswered"] = requests - len(replies)
        counts["answered twice"] = replies.total() - len(replies) + len(poller.poll(100))
        for socket in sockets:
            socket.close()
    for name in ("restarts", "reloads", "failed_reloads"):
        counts[name] = stats[name]
    quarter = len(memory) // 4
    for name, sizes in zip(("server", "worker"), zip(*memory, strict=True), strict=True):
        counts[f"{name} MiB, second quarter"] = max(sizes[quarter : 2 * quarter]) >> 20
        counts[f"{name} MiB, last quarter"] = max(sizes[-quarter:]) >> 20
    return counts


def largest_worker(server: psutil.Process) -> int:
    sizes = [0]
    for worker in server.children():
        with suppress(psutil.NoSuchProcess):
            sizes.append(worker.memory_info().rss)
    return max(sizes)


def report_soak(counts: Counter[str]) -> bool:
    print(*(f"{name:28} {count:,}" for name, count in counts.items()), sep="\n")
    faults = sum(counts[name] for name in ("wrong", "misdelivered", "unanswered", "answered twice"))
    return not faults and all(
        counts[f"{name} MiB, last quarter"] <= MEMORY_GROWTH * counts[f"{name} MiB, second quarter"]
        for name in ("server", "worker")
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["latency", "soak", "calm"])
    parser.add_argument("--model", default="gene")
    parser.add_argument("--requests", type=int, default=100_000, help="for the soak")
    args = parser.parse_args()
    with lzma.open(Path(os.environ["GENEPIPE_DATA"], "corpora/unlabelled/abstracts.tsv.xz"), "rt") as lines:
        abstracts = [line.rstrip("\n").partition("\t")[2] for line in lines]
    openings = [text[:400] for text in abstracts]
    parts: dict[str, Callable[[], bool]] = {
        "latency": lambda: latency(abstracts, args.model),
        "soak": lambda: report_soak(soak(openings, args.model, args.requests)),
        # Replacing workers would hide a leak in them.
        "calm": lambda: report_soak(soak(openings[:1000], args.model, args.requests // 2, kills=0, reloads=0)),
    }
    missed = [name for name in args.parts if not parts[name]()]
    sys.exit(f"missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
