import gzip
import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace

import psutil
import pytest
from openapi_schema_validator import validate as fits
from openapi_spec_validator import validate
from serving.harness import PATIENCE, TEXTS, TOKEN, local_reply, tag_request, until
from support import failure, output

from genepipe import Tagger
from genepipe.errors import UsageError
from genepipe.serving import protocol
from genepipe.serving.gateway import Gateway
from genepipe.serving.http_access import Access

HTTP = ("--http", "127.0.0.1:0")
JSON = {"Content-Type": "application/json"}


def begin(server, path, body=None, headers=()):
    """Sends a request, and gives the function that waits for its response."""
    connection = HTTPConnection(server.url.removeprefix("http://"), timeout=PATIENCE)
    if isinstance(body, dict):
        body, headers = json.dumps(body), {**JSON, **dict(headers)}
    body = body.encode() if isinstance(body, str) else body
    connection.request("GET" if body is None else "POST", path, body, dict(headers))

    def finish():
        with closing(connection):
            response = connection.getresponse()
            response.body = response.read()
        if response.headers.get_content_type() == "application/json":
            response.json = json.loads(response.body)
            response.outcome = response.status, response.json.get("error", {}).get("code")
        return response

    return finish


def ask(*request):
    return begin(*request)()


@pytest.mark.parametrize("op", ["tag", "parse"])
def test_json_gets_the_reply_of_zeromq(server, op):
    request = {**tag_request(*TEXTS), "op": op}
    assert ask(server, f"/{op}", request).json == server.ask(request)


@pytest.mark.parametrize(
    ("body", "headers"),
    [
        (TEXTS[0], {"Content-Type": "application/x-www-form-urlencoded"}),  # as curl sends it
        (TEXTS[0].encode("utf-16"), {"Content-Type": "text/plain; charset=utf-16"}),
        (gzip.compress(TEXTS[0].encode()), {"Content-Encoding": "gzip"}),
        ([TEXTS[0].encode()[:5], TEXTS[0].encode()[5:]], {}),  # in chunks, cut inside a character
    ],
)
def test_a_plain_body_is_one_document(server, tagger, body, headers):
    assert ask(server, "/tag", body, headers).json == local_reply(tagger, TEXTS[0], id="1")


def test_the_query_holds_options(server):
    wanted = local_reply(Tagger("bc2gm", threshold=0.9, link=True, species="10090"), TEXTS[0], id="1")
    assert ask(server, "/tag?model=bc2gm&threshold=0.9&link=true&species=10090", TEXTS[0]).json == wanted


@pytest.mark.parametrize("format", protocol.MEDIA_TYPES)
def test_other_formats_have_the_bytes_of_the_command(server, format):
    response = ask(server, f"/tag?to={format}&types=all", TEXTS[1])
    assert response.headers.get_content_type() == protocol.MEDIA_TYPES[format]
    record = json.dumps({"id": "1", "text": TEXTS[1]})
    assert response.body == output("tag", "--from", "jsonl", "--types", "all", "--to", format, stdin=record)


BAD = {
    "cut JSON": ("/tag", '{"documents": [', JSON, 400, "malformed"),
    "a list": ("/tag", "[]", JSON, 400, "malformed"),
    "deep JSON": ("/tag", '{"documents": ' + "[" * 100_000, JSON, 400, "malformed"),
    "a huge number": ("/tag", {"documents": [], "threshold": 10**30}, {}, 400, "malformed"),
    "half a character": ("/tag", tag_request("\ud800"), {}, 400, "malformed"),
    "Latin-1": ("/tag", b"caf\xe9", {}, 400, "malformed"),
    "no such charset": ("/tag", "p53", {"Content-Type": "text/plain; charset=x"}, 400, "malformed"),
    "not gzip": ("/tag", "p53 binds MDM2", {"Content-Encoding": "gzip"}, 400, "malformed"),
    "JSON without its type": ("/tag", json.dumps(tag_request("p53"), indent=1), {}, 400, "bad_request"),
    "a form": ("/tag", "p53", {"Content-Type": "multipart/form-data; boundary=x"}, 400, "bad_request"),
    "another op": ("/parse", tag_request("p53"), {}, 400, "bad_request"),
    "GET": ("/tag", None, {}, 400, "bad_request"),
    "no such option": ("/tag?treshold=1", "p53", {}, 400, "bad_request"),
    "an option twice": ("/tag?types=gene&types=all", "p53", {}, 400, "bad_request"),
    "no number": ("/tag?threshold=high", "p53", {}, 400, "bad_request"),
    "no such format": ("/tag?to=brat", "p53", {}, 400, "bad_option"),
    "no such model": ("/tag?model=x", "p53", {}, 400, "unknown_model"),
    "no such path": ("/nothing", None, {}, 404, "unknown_op"),
    "too large, as declared": ("/tag", "", {"Content-Length": 10**12}, 413, "too_large"),
    "too large, in chunks": ("/tag", [b"a" * 1_100_000] * 2, {}, 413, "too_large"),
    "too large, once unpacked": (
        "/tag",
        gzip.compress(b"a" * 3_000_000),
        {"Content-Encoding": "gzip"},
        413,
        "too_large",
    ),
    "another site's page": ("/tag", "p53", {"Origin": "http://site.invalid"}, 403, "forbidden"),
    "another site's name": ("/stats", None, {"Host": "site.invalid"}, 403, "forbidden"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_request_gets_its_status_and_code(server, name):
    *request, status, code = BAD[name]
    assert ask(server, *request).outcome == (status, code)


def test_the_description_is_valid_and_true(server):
    description = ask(server, "/openapi.json").json
    validate(description)
    request = {"documents": [{"text": TEXTS[0], "year": 1999}]}

    def check(value, part):
        fits(value, part["content"]["application/json"]["schema"] | {"components": description["components"]})

    for path, methods in description["paths"].items():
        ((method, operation),) = methods.items()
        if method == "post":
            check(request, operation["requestBody"])
            check(ask(server, f"{path}?model=x", request).json, operation["responses"]["400"])
        check(ask(server, path, request if method == "post" else None).json, operation["responses"]["200"])
    assert {path[1:] for path in description["paths"]} == set(protocol.OPS)


def test_a_token_guards_all_but_the_page_and_http_alone_opens_no_other_port(serve, token_file):
    server = serve(*HTTP, "--token-file", token_file, bind=False)
    for shown in ({}, {"Authorization": "Bearer é"}, {"Authorization": f"Basic {TOKEN}"}):
        assert (
            ask(server, "/tag", "p53", shown).outcome
            == ask(server, "/stats", None, shown).outcome
            == (401, "unauthorized")
        )
    assert ask(server, "/tag", "p53", {"Authorization": f"Bearer {TOKEN}", "Host": "proxy.invalid"}).json["ok"]
    assert ask(server, "/").status == 200
    ports = [c.laddr.port for c in psutil.Process(server.process.pid).net_connections() if c.status == "LISTEN"]
    assert ports == [int(server.url.rpartition(":")[2])]


@pytest.mark.parametrize("place", ["0.0.0.0:8000", "*:8000", "[::]:8000", "192.0.2.1:8000", "host.invalid:8000"])
def test_beyond_loopback_a_token_is_needed(place, token_file):
    with pytest.raises(UsageError, match="--token-file"):
        Access(place)
    assert Access(place, token_file).port == 8000


def test_bad_options_are_refused_at_the_start(token_file):
    assert "HOST:PORT" in failure("serve", "--http", "8000", status=2)
    assert "--token-file" in failure("serve", *HTTP, "--key", token_file, status=2)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in failure("serve", "--model", "bc2gm", "--http", f"127.0.0.1:{taken.getsockname()[1]}")
    for spoil, message in [
        (lambda: token_file.write_text("short"), "16 to"),
        (lambda: token_file.chmod(0o644), "chmod 600"),
        (token_file.unlink, "no such"),
    ]:
        spoil()
        assert message in failure("serve", *HTTP, "--token-file", token_file, status=2)


def test_the_missing_extra_is_named():
    program = "import sys; sys.modules['aiohttp'] = None; from genepipe.filters.cli import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", program, "serve", *HTTP], capture_output=True, timeout=PATIENCE)
    assert done.returncode == 2
    assert b"pip install aiohttp" in done.stderr


def test_failed_workers_and_the_log(serve):
    server = serve(*HTTP)
    assert ask(server, "/tag", tag_request("Zebulon", id="crash")).outcome == (500, "worker_died")
    with socket.create_connection(("127.0.0.1", server.url.rpartition(":")[2]), PATIENCE) as raw:
        raw.sendall(b"Zebulon has a variant\r\n\r\n")
        assert b" 400 " in raw.recv(100)
    assert ask(server, "/tag?species=Zebulon", "p53").outcome == (400, "bad_option")
    assert ask(server, "/tag", "p53").json["ok"]
    assert "Zebulon" not in server.log


def test_one_queue_pushes_back_and_stopping_answers_what_it_accepted(serve, gate):
    server = serve(*HTTP, "--queue", 1)
    accepted = [begin(server, "/tag", gate.request)]
    gate.arrivals()
    accepted.append(begin(server, "/tag", "p53"))
    until(lambda: ask(server, "/stats").json["queue_depth"])
    refused = ask(server, "/tag", "p53")
    assert (refused.outcome, refused.headers["Retry-After"]) == ((503, "busy"), "1")
    assert server.ask(tag_request("p53"))["error"]["code"] == "busy"
    os.killpg(server.process.pid, signal.SIGTERM)
    until(lambda: ask(server, "/health").json["status"] == "stopping")
    assert ask(server, "/tag", "p53").outcome == (503, "stopping")
    gate.open()
    assert [finish().status for finish in accepted] == [200, 200]
    assert server.process.wait(PATIENCE) == 0


def test_a_second_interrupt_does_not_wait(serve, gate):
    server = serve(*HTTP)
    finish = begin(server, "/tag", gate.request)
    gate.arrivals()
    server.process.send_signal(signal.SIGINT)
    until(lambda: "stopping once" in server.log)
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(PATIENCE) in (130, -signal.SIGINT)
    with pytest.raises(ConnectionError):
        finish()


def test_the_largest_unread_reply_is_dropped_past_the_limit():
    gateway, dropped = Gateway(None, SimpleNamespace(held_bytes=100)), []
    a, b, c = (type("Connection", (), {"abort": lambda self: dropped.append(self)})() for _ in range(3))
    with gateway._holding(a, 30), gateway._holding(b, 60):
        assert not dropped
        with gateway._holding(c, 20):
            assert dropped == [b]
    assert not gateway._unread
