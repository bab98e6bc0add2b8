"""Real servers and plain sockets for the tests. Nothing depends on timing: the limits only end a test that hangs."""

import re
import subprocess
import sys
import time
from pathlib import Path

import msgpack
import psutil
import zmq

from genepipe import Document
from genepipe.formats.jsonl import plain, record_of

PATIENCE = 120
TOKEN = "0123456789abcdef"
TEXTS = [
    "TNF-α activates NF-κB, and p53 binds MDM2 in human cells.",
    "Mice that lack Brca1 (breast cancer 1) or Trp53 develop tumours. The Ras pathway and a kinase were studied.",
    "",
    "No mention here 🧬.",
    "Interleukin 2 (IL-2) and the IL-2 receptor alpha chain promoter respond to STAT5 and other factors.",
]


def until(condition):
    due = time.monotonic() + PATIENCE
    while not (result := condition()):
        assert time.monotonic() < due, "the condition never came true"
        time.sleep(0.02)
    return result


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def tag_request(*texts, id="7", **fields):
    return {"op": "tag", "documents": [{"id": id, "text": text} for text in texts], **fields}


def local_reply(engine, *texts, id="7"):
    documents = [Document(id, text) for text in texts]
    engine.annotate(documents)
    return {"ok": True, "documents": plain([*map(record_of, documents)])}


def send(socket, request, *envelope):
    socket.send_multipart([*envelope, request if isinstance(request, bytes) else msgpack.packb(request)])


def receive(socket):
    return msgpack.unpackb(socket.recv_multipart()[-1])


class Server:
    def __init__(self, folder, *arguments, bind=None):
        self._log, self._context, self._sockets = folder / f"{id(self)}.log", zmq.Context(), []
        command = [sys.executable, Path(__file__).with_name("rigged.py"), "serve"]
        command += arguments if bind is False else ["--bind", bind or f"ipc://{folder}/socket", *arguments]
        with self._log.open("w") as log:
            self.process = subprocess.Popen([*map(str, command)], stderr=log, start_new_session=True)

    def wait_until_listening(self):
        until(lambda: "listening on" in self.log or self.process.poll() is not None)
        assert self.process.poll() is None, self.log
        self.endpoint = re.search(r"listening on (\S+)", self.log)[1]
        self.url = (re.findall(r"http://\S+", self.log) or [None])[0]
        return self

    @property
    def log(self):
        return self._log.read_text()

    def connect(self, kind=zmq.DEALER, **options):
        socket = self._context.socket(kind)
        self._sockets.append(socket)
        for name, value in {"linger": 0, "rcvtimeo": PATIENCE * 1000, **options}.items():
            setattr(socket, name, value)
        socket.connect(self.endpoint)
        return socket

    def ask(self, request):
        with self.connect(zmq.REQ) as socket:
            send(socket, request)
            return receive(socket)

    def stats(self):
        return self.ask({"op": "stats"})

    def close(self):
        self.process.kill()
        self.process.wait()
        self._context.destroy()


class Gate:
    """Holds a rigged worker in the middle of a request."""

    def __init__(self, folder):
        self._path = folder / "gate"
        self.id = f"wait {self._path}"
        self.request = tag_request(TEXTS[0], id=self.id)

    def arrivals(self, count=1):
        """The workers that have come to it, once there are so many."""
        until(lambda: len([*self._path.parent.glob("gate.*")]) >= count)
        return [int(path.suffix[1:]) for path in self._path.parent.glob("gate.*")]

    def open(self):
        self._path.touch()
