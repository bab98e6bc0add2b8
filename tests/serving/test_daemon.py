import os
import runpy
import shutil
import signal
from pathlib import Path

import psutil
import pytest
from serving.harness import PATIENCE, TEXTS, has_ended, local_reply, receive, send, tag_request, until
from support import failure

from genepipe import Tagger
from genepipe.core.model_file import locate

SECRET = "Patient Zebulon has a BRCA1 variant."


def test_a_poisonous_request_is_tried_twice_and_the_log_never_holds_text(serve, bc2gm):
    server = serve(workers=2)
    assert server.ask(tag_request(SECRET, id="crash"))["error"]["code"] == "worker_died"
    assert server.ask(tag_request(SECRET, id="raise"))["error"]["code"] == "internal"
    for request in ({"op": SECRET}, tag_request(model=SECRET), tag_request(SECRET.encode()), SECRET.encode()):
        assert not server.ask(request)["ok"]
    assert server.ask(tag_request(SECRET)) == local_reply(bc2gm, SECRET)
    stats = server.stats()
    assert (stats["restarts"], stats["workers"]) == (2, 2)
    assert server.log.count(" died ") == 2
    assert "RuntimeError" in server.log
    assert "Zebulon" not in server.log


def test_the_request_of_a_killed_worker_is_retried(serve, gate, bc2gm):
    server = serve()
    send(socket := server.connect(), gate.request)
    os.kill(*gate.arrivals(), signal.SIGKILL)
    gate.arrivals(2)
    gate.open()
    assert receive(socket) == local_reply(bc2gm, TEXTS[0], id=gate.id)
    [idle] = server.stats()["worker_pids"]
    os.kill(idle, signal.SIGKILL)
    until(lambda: f"worker {idle} died" in server.log)
    assert server.ask(tag_request("p53"))["ok"]


def test_a_worker_that_overruns_is_replaced(serve, gate):
    server = serve("--deadline", 0.3)
    [first] = server.stats()["worker_pids"]
    os.kill(first, signal.SIGSTOP)  # it does not even read, and the request is more than a socket holds
    assert server.ask(tag_request("p53 " * 500_000, id=gate.id))["error"]["code"] == "deadline"
    assert server.log.count("overran the deadline") == 2
    assert has_ended(first)
    assert until(lambda: server.ask(tag_request("p53"))["ok"])


def test_work_goes_only_to_ready_workers_and_they_end_with_a_killed_server(serve, gate):
    server = serve(workers=2)
    send(server.connect(), gate.request)
    gate.arrivals()
    assert all(server.ask(tag_request("p53"))["ok"] for _ in range(5))
    workers = server.stats()["worker_pids"]
    server.process.kill()
    assert until(lambda: all(map(has_ended, workers)))
    server.process.wait()
    assert serve().ask({"op": "health"})["ok"]  # on the socket that the first one left behind


def test_a_full_queue_is_busy_for_the_client_that_filled_it(serve, gate):
    server = serve("--queue", 3)
    greedy, modest = server.connect(), server.connect()
    send(greedy, gate.request)
    for _ in range(5):
        send(greedy, tag_request("p53"))
    assert [receive(greedy)["error"]["code"] for _ in range(2)] == ["busy", "busy"]
    send(modest, tag_request("p53"))
    assert receive(greedy)["error"]["code"] == "busy"
    stats = server.stats()
    assert (stats["queue_depth"], stats["running"], stats["errors"]) == (3, 1, {"busy": 3})
    gate.open()
    assert all(receive(socket)["ok"] for socket in (modest, greedy, greedy, greedy))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_stopping_finishes_accepted_requests(serve, gate, folder, number):
    server = serve()
    socket = server.connect()
    for request in (gate.request, tag_request("p53"), tag_request("p53"), {"op": "stats"}):
        send(socket, request)
    workers = receive(socket)["worker_pids"]
    gate.arrivals()
    os.killpg(server.process.pid, number)
    until(lambda: "stopping" in server.log)
    assert server.ask(tag_request("p53"))["error"]["code"] == "stopping"
    gate.open()
    assert all(receive(socket)["ok"] for _ in range(3))
    assert server.process.wait(PATIENCE) == 0
    assert all(map(has_ended, workers))
    assert "died" not in server.log
    assert not (folder / "socket").exists()


def test_reloading_drops_nothing_and_keeps_the_old_models_if_the_new_are_damaged(
    serve, gate, folder, bc2gm, other_model
):
    path = Path(shutil.copy(locate("bc2gm"), folder / "live.model"))
    server, request, other = serve(model=f"mine={path}"), tag_request(*TEXTS, model="mine"), Tagger(other_model)
    assert local_reply(other, *TEXTS) != local_reply(bc2gm, *TEXTS)

    path.write_bytes(other_model.read_bytes()[:-1])  # in place, under the running workers
    server.process.send_signal(signal.SIGHUP)
    until(lambda: "keeping the old models" in server.log)
    assert server.ask(request) == local_reply(bc2gm, *TEXTS)

    socket = server.connect()
    send(socket, gate.request)
    send(socket, request)
    gate.arrivals()
    shutil.copy(other_model, path)
    server.process.send_signal(signal.SIGHUP)
    until(lambda: "reloaded" in server.log)
    gate.open()
    assert receive(socket) == local_reply(bc2gm, TEXTS[0], id=gate.id)
    assert receive(socket) == local_reply(other, *TEXTS)
    stats = server.stats()
    assert stats["models"]["mine"]["checksum"] == other.checksum
    assert (stats["reloads"], stats["failed_reloads"], stats["restarts"]) == (1, 1, 0)


def test_clients_that_do_not_read_or_vanish_disturb_nobody(serve, gate, bc2gm):
    server = serve()
    deaf, bulky = server.connect(rcvhwm=1), {"op": "tag", "documents": [{"text": "", "pad": bytes(1 << 20)}]}
    for count in range(1, 81):
        send(deaf, bulky)
        until(lambda count=count: (s := server.stats())["documents"] + s["errors"].get("busy", 0) == count)
    stats = server.stats()
    assert stats["errors"]["busy"] > 0
    assert 0 < stats["unread_bytes"] < 34 << 20
    assert server.ask(tag_request(*TEXTS)) == local_reply(bc2gm, *TEXTS)
    assert sum(receive(deaf)["ok"] for _ in range(80)) == stats["documents"]  # late, but every one

    descriptors = psutil.Process(server.process.pid).num_fds
    vanishing = server.connect()
    send(vanishing, gate.request)
    gate.arrivals()
    before = descriptors()
    vanishing.close()
    until(lambda: descriptors() < before)
    gate.open()
    assert server.ask(tag_request(*TEXTS)) == local_reply(bc2gm, *TEXTS)
    assert server.stats()["unread_bytes"] == 0


def test_a_missing_model_stops_the_start(folder):
    assert "no such model" in failure("serve", "--bind", f"ipc://{folder}/socket", "--model", "absent")
    assert not any(folder.iterdir())


def test_a_short_soak():
    soak = runpy.run_path(Path(__file__).parents[2] / "benchmarks/server.py")["soak"]
    counts = soak(TEXTS, "gene", requests=1500, kills=8, reloads=5)
    assert [counts[fault] for fault in ("wrong", "misdelivered", "unanswered", "answered twice")] == [0, 0, 0, 0]
    assert counts["right"] + counts["worker_died"] == 1500
    assert counts["worker_died"] <= 4  # each takes two kills
    assert min(counts["restarts"], counts["reloads"], counts["only model 1's"], counts["only model 2's"]) > 0
