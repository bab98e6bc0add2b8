import socket
import stat
from pathlib import Path

import pytest
import zmq
import zmq.auth
from serving.harness import PATIENCE, TEXTS, tag_request
from support import failure, output

from genepipe import Client
from genepipe.errors import GenepipeError, UsageError
from genepipe.filters.cli import main
from genepipe.serving.addresses import DEFAULT_ENDPOINT, parse_address
from genepipe.serving.client import ServerError
from genepipe.serving.keys import make_keys, read_pair
from genepipe.serving.sockets import Listener

OPEN = ["0.0.0.0", "*", "[::]", "192.0.2.1", "eth0", "example.invalid", "127.0.0.1.example.invalid", "2130706433"]


@pytest.fixture
def no_sockets(monkeypatch):
    """Whatever a guard lets through fails here, before it reaches the system."""

    def forbidden(*_, **__):
        pytest.fail("a socket was about to be opened")

    monkeypatch.setattr(zmq.Context, "socket", forbidden)
    monkeypatch.setattr(socket, "socket", forbidden)
    monkeypatch.setattr(socket, "getaddrinfo", forbidden)


@pytest.fixture
def keys(folder):
    for name in ("server", "friend", "stranger"):
        make_keys(folder / name)
    return folder


@pytest.mark.parametrize("host", OPEN)
@pytest.mark.parametrize("command", ["serve --bind", "convert --input", "convert --output", "tag --server"])
def test_other_addresses_are_refused_without_keys(no_sockets, capsys, command, host):
    assert main([*command.split(), f"tcp://{host}:5555"]) == 2
    assert ("cannot connect" if host == "*" and command[-6:] in ("output", "server") else "CURVE") in (
        capsys.readouterr().err
    )


@pytest.mark.parametrize(
    "endpoint",
    ["5555", "127.0.0.1:5555", "tcp://127.0.0.1", "tcp://127.0.0.1:70000", "tcp://127.0.0.1:0;192.0.2.1:5555",
     "udp://127.0.0.1:5555", "ipc://", "ipc://@abstract", "ipc://*", "ipc:///" + "a" * 200],
)  # fmt: skip
def test_odd_endpoints_are_refused(no_sockets, endpoint):
    for make in (Listener, Client):
        with pytest.raises(UsageError):
            make(endpoint)


@pytest.mark.parametrize("endpoint", [DEFAULT_ENDPOINT, "tcp://localhost:1", "tcp://[::1]:*", "ipc://here"])
def test_local_endpoints(endpoint):
    assert parse_address(endpoint, to_bind=True).is_local


def test_another_address_needs_both_a_key_and_allowed_clients(no_sockets, keys):
    endpoint, secret, friend = "tcp://192.0.2.1:5555", keys / "server.key_secret", keys / "friend.key"
    (keys / "empty").mkdir()
    (keys / "junk.key").write_text('public-key = "short"')
    for key, allow in [
        (secret, []),
        (None, [friend]),
        (secret, [keys / "empty"]),
        (secret, [keys / "junk.key"]),
        (secret, ["*"]),
        (keys / "server.key", [friend]),
    ]:
        with pytest.raises(UsageError):
            Listener(endpoint, key, allow)
    assert not Listener(endpoint, secret, [friend]).address.is_local
    secret.chmod(0o644)
    with pytest.raises(UsageError, match="chmod 600"):
        Listener(endpoint, secret, [friend])


@pytest.mark.parametrize(("side", "option"), [("--input", "--server-key"), ("--output", "--allow")])
def test_keys_for_the_wrong_side_are_not_silently_unused(no_sockets, keys, capsys, side, option):
    curve = ["--key", f"{keys}/server.key_secret", option, f"{keys}/friend.key"]
    assert main(["convert", side, f"ipc://{keys}/link", *curve]) == 2
    assert "CURVE needs both" in capsys.readouterr().err


def test_keygen_keeps_the_secret_private_and_overwrites_nothing(folder):
    public, secret = map(Path, output("keygen", folder / "me").decode().split())
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600
    pair = read_pair(secret)
    assert zmq.auth.load_certificate(public) == (pair.public, None)
    assert "never overwritten" in failure("keygen", folder / "me", status=2)
    assert read_pair(secret) == pair
    secret.unlink()
    with pytest.raises(UsageError):
        make_keys(folder / "me")
    assert not secret.exists()


def test_curve_lets_in_only_the_allowed(serve, keys, bc2gm):
    (keys / "allowed").mkdir()
    (keys / "friend.key").rename(keys / "allowed/friend.key")
    server = serve("--key", keys / "server.key_secret", "--allow", keys / "allowed", bind="tcp://127.0.0.1:*")
    friend, stranger, server_key = keys / "friend.key_secret", keys / "stranger.key_secret", keys / "server.key"
    with Client(server.endpoint, key=stranger, server_key=server_key, connect_timeout=PATIENCE) as client:
        for _ in range(2):
            with pytest.raises(ServerError, match="does not allow this key"):
                client.health()
    for wrong in ({}, {"key": friend, "server_key": keys / "stranger.key"}):
        with Client(server.endpoint, connect_timeout=0.5, **wrong) as client, pytest.raises(ServerError):
            client.health()
    with Client(server.endpoint, key=friend, server_key=server_key, connect_timeout=PATIENCE) as client:
        assert client.stats()["requests"] == 1
        with pytest.raises(ServerError, match="failed twice"):
            client.request(tag_request("", id="crash"))
        assert client.tag(TEXTS[0]) == bc2gm.tag(TEXTS[0])
    assert b"p53" in output(
        "tag", "--server", server.endpoint, "--key", friend, "--server-key", server_key, stdin=TEXTS[0]
    )
    server.process.terminate()
    assert server.process.wait(PATIENCE) == 0


def bind(endpoint):
    return Listener(endpoint).bound(max_frame=100, high_water=1, linger=0)


def test_a_file_is_never_overwritten(folder):
    (folder / "notes").write_text("precious")
    (folder / "link").symlink_to(folder / "notes")
    assert "not a socket" in failure("serve", "--model", "bc2gm", "--bind", f"ipc://{folder}/notes")
    for option in ("--input", "--output"):
        assert "not a socket" in failure("convert", option, f"ipc://{folder}/notes")
    with pytest.raises(GenepipeError, match="not a socket"), bind(f"ipc://{folder}/link"):
        pass
    assert (folder / "link").read_text() == "precious"


def test_a_live_socket_is_private_and_never_taken_over(serve, server, folder):
    private = serve()
    assert stat.S_IMODE((folder / "socket").stat().st_mode) == 0o600
    for live in (private, server):
        with pytest.raises(GenepipeError, match="already in use"), bind(live.endpoint):
            pass
        assert live.ask({"op": "health"})["ok"]


def test_leaving_removes_only_its_own_socket(folder):
    path = folder / "socket"
    with bind(f"ipc://{path}"):
        path.unlink()
        path.write_text("somebody else's")
    assert path.exists()
