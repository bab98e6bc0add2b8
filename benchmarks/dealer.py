"""A plain DEALER client that sends the lines of its input and unpacks every reply: dealer.py ENDPOINT"""

import sys
from itertools import islice

import msgpack
import zmq

DOCUMENTS, UNDER_WAY = 256, 4

with zmq.Context().socket(zmq.DEALER) as socket:
    socket.connect(sys.argv[1])
    numbered, waiting = enumerate(sys.stdin), 0
    while documents := [{"id": str(n), "text": line.rstrip("\n")} for n, line in islice(numbered, DOCUMENTS)]:
        socket.send(msgpack.packb({"op": "tag", "documents": documents}))
        if (waiting := waiting + 1) == UNDER_WAY:
            assert msgpack.unpackb(socket.recv())["ok"]
            waiting -= 1
    assert all(msgpack.unpackb(socket.recv())["ok"] for _ in range(waiting))
