import zmq
from hypothesis import given
from hypothesis import strategies as st

from genepipe.serving.queues import FairQueue, Job, Outbox


def job(client, size=1, number=0):
    return Job([client], b"", size, number)


def test_clients_take_turns():
    queue = FairQueue(10, 10)
    for client in b"aaabc":
        queue.add(job(bytes([client])))
    assert b"".join(queue.take().client for _ in range(5)) == b"abcaa"


def test_the_client_with_most_bytes_makes_room():
    queue, large = FairQueue(10, 100), job(b"a", 95)
    assert not any(queue.add(each) for each in (large, job(b"b", 2), job(b"b", 2)))
    assert queue.add(job(b"b", 2)) == [large]
    assert (queue.forget(b"b"), len(queue)) == (3, 0)


@given(st.lists(st.none() | st.tuples(st.sampled_from([b"a", b"b", b"c"]), st.integers(1, 12)), max_size=40))
def test_every_job_leaves_once_and_the_limits_hold(steps):
    queue, inside = FairQueue(4, 10), []
    for number, step in enumerate(steps):
        if step:
            inside.append(job(*step, number))
            for refused in queue.add(inside[-1]):
                inside.remove(refused)
        elif queue:
            taken = queue.take()
            assert taken is next(each for each in inside if each.client == taken.client)
            inside.remove(taken)
        assert len(queue) == len(inside) <= 4
        assert sum(each.size for each in inside) <= 10


def test_a_full_outbox_drops_the_largest_backlog(folder):
    with zmq.Context() as context, context.socket(zmq.ROUTER) as router, context.socket(zmq.DEALER) as deaf:
        router.router_mandatory, router.hwm, router.linger, deaf.hwm, deaf.routing_id = True, 1, 0, 1, b"deaf"
        router.bind(f"ipc://{folder}/socket")
        deaf.connect(f"ipc://{folder}/socket")
        deaf.send(b"")
        router.recv_multipart()
        outbox = Outbox(router, 5 << 20)
        assert not outbox.send([b"gone", b""])
        for _ in range(30):
            assert outbox.send([b"deaf", bytes(1 << 20)])
            assert outbox.size <= 5 << 20
        assert outbox.undelivered > 10
