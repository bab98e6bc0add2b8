import msgpack
import pytest
import zmq
from hypothesis import given
from hypothesis import strategies as st
from serving.harness import TEXTS, local_reply, receive, send, tag_request

from genepipe import Parser, Tagger


def test_replies_hold_the_records_of_local_tagging(server, tagger):
    reply = server.ask(tag_request(*TEXTS))
    assert reply == local_reply(tagger, *TEXTS)
    assert any(mention["ids"] for mention in reply["documents"][0]["mentions"])


@pytest.mark.parametrize(
    "options",
    [{"model": "bc2gm"}, {"model": "bc2gm", "link": True}, {"threshold": 0.999}, {"link": False}, {"species": "mouse"}],
)
def test_options_change_the_reply_as_they_change_a_tagger(server, tagger, bc2gm, options):
    reply = server.ask(tag_request(*TEXTS, **options))
    assert reply == local_reply(Tagger(**options), *TEXTS)
    assert reply != local_reply(bc2gm if len(options) > 1 else tagger, *TEXTS)


def test_parse(server):
    reply = server.ask({**tag_request(*TEXTS), "op": "parse"})
    assert reply == local_reply(Parser("genia"), *TEXTS)
    assert len(reply["documents"][1]["trees"]) == 2


def test_ids_are_optional_and_other_fields_are_passed_on(server):
    reply = server.ask({"op": "tag", "documents": [{"text": ""}, {"id": 9, "text": ""}, {"text": "", "year": 1999}]})
    assert [record["id"] for record in reply["documents"]] == ["1", "9", "3"]
    assert reply["documents"][2]["meta"] == {"year": 1999}


@pytest.mark.parametrize("envelope", [[], [b""], [b"mine", b""], [b"a", b"b", b"c"]])
def test_the_whole_envelope_is_echoed(server, envelope):
    socket = server.connect()
    send(socket, tag_request("p53"), *envelope)
    assert socket.recv_multipart()[:-1] == envelope


def test_a_correlating_req_socket(server):
    socket = server.connect(zmq.REQ, req_correlate=1, req_relaxed=1)
    send(socket, tag_request("p53", id="abandoned"))
    send(socket, tag_request("p53", id="wanted"))
    assert receive(socket)["documents"][0]["id"] == "wanted"


def test_health_and_stats(server, bc2gm):
    health, before = server.ask({"op": "health"}), server.stats()
    assert (health["ok"], health["workers"]) == (True, 2)
    assert [(name, about["op"]) for name, about in health["models"].items()] == [
        ("gene", "tag"),
        ("bc2gm", "tag"),
        ("genia", "parse"),
        ("other", "tag"),
    ]
    server.ask(tag_request(*TEXTS))
    server.ask({"op": "nothing"})
    after = server.stats()
    assert after["models"]["bc2gm"]["checksum"] == bc2gm.checksum
    assert after["requests"] - before["requests"] == 3
    assert after["documents"] - before["documents"] == len(TEXTS)
    assert after["errors"]["unknown_op"] - before["errors"].get("unknown_op", 0) == 1
    assert after["queue_depth"] == 0
    assert 0 < after["latency_ms"]["p50"] <= after["latency_ms"]["p99"] <= after["latency_ms"]["max"]


DOCUMENTS = b"\x82\xa2op\xa3tag\xa9documents"
BAD = {
    "empty": (b"", "malformed"),
    "json": (b'{"op": "health"}', "malformed"),
    "reserved byte": (b"\xc1", "malformed"),
    "cut": (msgpack.packb(tag_request("p53"))[:-1], "malformed"),
    "two requests": (msgpack.packb({"op": "health"}) * 2, "malformed"),
    "a false length": (DOCUMENTS + b"\xdd\xff\xff\xff\xff", "malformed"),
    "endless nesting": (DOCUMENTS + b"\x91" * 100_000, "malformed"),
    "not UTF-8": (DOCUMENTS + b"\x91\x81\xa4text\xa1\xff", "malformed"),
    "a list": (["tag"], "bad_request"),
    "no op": ({}, "bad_request"),
    "op is a list": ({"op": ["tag"]}, "bad_request"),
    "two ops": (b"\x82\xa2op\xa3tag\xa2op\x90", "bad_request"),
    "no documents": ({"op": "tag"}, "bad_request"),
    "documents is text": ({"op": "tag", "documents": "p53"}, "bad_request"),
    "a document is text": ({"op": "tag", "documents": ["p53"]}, "bad_request"),
    "text is bytes": (tag_request(b"p53"), "bad_request"),
    "text is nil": (tag_request(None), "bad_request"),
    "id is a list": (tag_request("p53", id=[]), "bad_request"),
    "tokens outside": ({"op": "tag", "documents": [{"text": "p53", "tokens": [[0, 9]]}]}, "bad_request"),
    "packed outside": (
        {"op": "tag", "compact": True, "documents": [{"text": "p53", "packed": {"tokens": b"\0\0\0\0\t\0\0\0"}}]},
        "bad_request",
    ),
    "model is a number": (tag_request(model=1), "bad_request"),
    "a misspelt field": (tag_request(treshold=0.5), "bad_request"),
    "threshold is nan": (tag_request(threshold=float("nan")), "bad_option"),
    "no such species": (tag_request(species="unicorn"), "bad_option"),
    "no such op": ({"op": "train"}, "unknown_op"),
    "no such model": (tag_request(model="jnlpba"), "unknown_model"),
    "the wrong kind of model": (tag_request(model="genia"), "unknown_model"),
    "too many bytes": (tag_request("a" * 3_000_000), "too_large"),
    "too many documents": ({"op": "tag", "documents": [{"text": ""}] * 100_001}, "too_large"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_request_gets_a_code_and_harms_nothing(server, tagger, case):
    request, code = BAD[case]
    socket = server.connect(zmq.REQ)
    send(socket, request)
    reply = receive(socket)
    assert (reply["ok"], reply["error"]["code"]) == (False, code)
    assert reply["error"]["message"]
    send(socket, tag_request(TEXTS[0]))
    assert receive(socket) == local_reply(tagger, TEXTS[0])
    assert server.stats()["restarts"] == 0


def test_a_request_cannot_name_a_path(server, other_model):
    assert server.ask(tag_request(model=str(other_model)))["error"]["code"] == "unknown_model"


def test_the_size_limit_covers_every_frame(server):
    socket = server.connect()
    send(socket, {"op": "health"}, *[bytes(1_000_000)] * 3)
    assert receive(socket)["error"]["code"] == "too_large"


NAMES = st.sampled_from(["id", "text", "sections", "sentences", "words", "tokens", "mentions", "start", "end", "meta"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-1, 12) | st.floats() | st.text(max_size=9) | st.binary(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=6,
)


@given(op=st.sampled_from(["tag", "parse"]), fields=st.dictionaries(NAMES, VALUES, max_size=2))
def test_no_document_makes_the_server_fail(server, op, fields):
    reply = server.ask({"op": op, "documents": [{"text": "p53 binds it", **fields}]})
    assert reply["ok"] or reply["error"]["code"] == "bad_request"


@given(payload=st.binary(max_size=30))
def test_no_bytes_make_the_server_fail(server, payload):
    reply = server.ask(DOCUMENTS + payload)
    assert reply["ok"] or reply["error"]["code"] in ("malformed", "bad_request")
