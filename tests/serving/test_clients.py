import asyncio
import multiprocessing
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving.harness import PATIENCE, TEXTS, send, until

from genepipe import AsyncClient, Client, Document, Parser
from genepipe.errors import DataError, UsageError
from genepipe.serving import client as client_module
from genepipe.serving.client import ServerError


@pytest.fixture
def client(server):
    with Client(server.endpoint, connect_timeout=PATIENCE) as made:
        yield made


def test_the_methods_equal_the_local_ones(client, tagger, bc2gm):
    assert client.tag(TEXTS[0]) == tagger.tag(TEXTS[0]) != []
    assert client.tag(TEXTS[0], model="bc2gm") == bc2gm.tag(TEXTS[0])
    assert [*map(str, client.parse(TEXTS[1]))] == [*map(str, Parser().parse(TEXTS[1]))]
    remote, local = ([Document("1", text) for text in TEXTS] for _ in range(2))
    client.annotate(remote, "parse")
    Parser().annotate(local)
    assert [document.trees for document in remote] == [document.trees for document in local]


def test_pipe_keeps_the_order(client, tagger, monkeypatch):
    monkeypatch.setitem(client_module._BATCH_CHARS, "tag", 200)
    texts = TEXTS * 20
    assert [(d.id, d.mentions) for d in client.pipe(texts)] == [(d.id, d.mentions) for d in tagger.pipe(texts)]


def test_errors_have_codes_and_leave_the_client_usable(client):
    with pytest.raises(ServerError, match="it has gene, bc2gm") as raised:
        client.tag("p53", model="absent")
    assert raised.value.code == "unknown_model"
    with pytest.raises(DataError, match="surrogate"):
        client.tag("\ud83d")
    assert client.health()["ok"]
    client.close()
    with pytest.raises(UsageError, match="closed"):
        client.health()


def test_threads_may_share_a_client(client, tagger):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(client.tag, TEXTS * 8)) == [*map(tagger.tag, TEXTS)] * 8


def test_a_forked_process_may_use_its_parents_client(client):
    client.health()
    child = multiprocessing.get_context("fork").Process(target=client.health, daemon=True)
    child.start()
    child.join(PATIENCE)
    assert child.exitcode == 0
    assert client.health()["ok"]


def test_a_client_gives_up_without_a_server_and_works_once_there_is_one(serve, folder):
    def health():
        try:
            return client.health()
        except ServerError:
            return None

    with Client(f"ipc://{folder}/socket", timeout=0.2) as client:
        with pytest.raises(ServerError, match=r"nothing answered at ipc://.*is genepipe serve running") as raised:
            client.tag("p53")
        assert raised.value.code == "no_answer"
        server = serve()
        assert until(health)
        assert "tag" not in server.stats()["ops"]  # what was given up is not sent later


def test_a_time_out_is_retried_and_late_replies_are_ignored(serve, gate, bc2gm):
    server = serve()
    with Client(server.endpoint, timeout=0.2, retries=1, connect_timeout=PATIENCE) as client:
        with pytest.raises(ServerError, match=r"no reply in 0\.2 s"):
            client.request(gate.request)
        until(lambda: server.stats()["ops"].get("tag") == 2)
        gate.open()
        until(lambda: server.stats()["documents"] == 2)
        client._connection._patience = client_module.Patience(PATIENCE, 0, PATIENCE)
        assert client.tag(TEXTS[1]) == bc2gm.tag(TEXTS[1])


def test_a_busy_or_restarted_server_is_asked_again(serve, gate, bc2gm):
    server = serve("--queue", 1)
    for _ in range(2):
        send(server.connect(), gate.request)
    until(lambda: server.stats()["queue_depth"] == 1)
    with Client(server.endpoint, connect_timeout=PATIENCE) as client, ThreadPoolExecutor() as pool:
        refused = pool.submit(client.tag, TEXTS[0])
        until(lambda: server.stats()["errors"].get("busy", 0) > 1)
        server.close()
        server = serve()
        assert refused.result() == bc2gm.tag(TEXTS[0])
        cut = pool.submit(client.request, gate.request)
        until(lambda: server.stats()["running"])
        server.close()
        gate.open()
        serve()
        assert cut.result()["ok"]


def test_many_tasks_share_an_async_client(server, tagger, monkeypatch):
    monkeypatch.setitem(client_module._BATCH_CHARS, "tag", 200)
    documents = [Document("1", text) for text in TEXTS * 10]

    async def work():
        async with AsyncClient(server.endpoint, connect_timeout=PATIENCE) as client:
            await client.annotate(documents)
            with pytest.raises(ServerError, match="no model"):
                await client.annotate(documents, model="absent")
            assert len(await client.parse(TEXTS[1])) == 2
            return await asyncio.gather(*map(client.tag, TEXTS * 60))

    expected = [*map(tagger.tag, TEXTS)]
    assert asyncio.run(work()) == expected * 60
    assert [document.mentions for document in documents] == expected * 10


def test_an_async_request_blocks_nothing_and_can_be_cancelled(serve, gate, bc2gm):
    async def work(client):
        stuck, orphaned = (asyncio.create_task(client.request(gate.request)) for _ in range(2))
        while (await client.stats())["running"] < 2:
            await asyncio.sleep(0.01)
        stuck.cancel()
        assert await client.tag(TEXTS[1]) == bc2gm.tag(TEXTS[1])
        client.close()
        with pytest.raises(ServerError, match="closed"):
            await orphaned

    asyncio.run(work(AsyncClient(serve(workers=3).endpoint, connect_timeout=PATIENCE)))


def test_an_async_client_gives_up_without_a_server(folder):
    client = AsyncClient(f"ipc://{folder}/socket", timeout=0.1)
    for _ in range(2):  # each time in a new event loop
        with pytest.raises(ServerError, match="nothing answered"):
            asyncio.run(client.health())
    client.close()
