import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from serving.harness import PATIENCE, TEXTS, until
from support import failure, output, run

from genepipe.errors import GenepipeError
from genepipe.serving.keys import make_keys
from genepipe.serving.sockets import Dialer, Listener
from genepipe.serving.streams import CHUNK_BYTES, WINDOW, receiving, sending

LINES = "\n".join(TEXTS).encode()
TO_JSONL = ["convert", "--from", "lines", "--to", "jsonl"]


@pytest.fixture
def link(folder):
    return f"ipc://{folder}/link"


@pytest.fixture
def flowing(spawn, link):
    """Two stages with a first record through both, and the input still open."""
    first, second = spawn(*TO_JSONL, "-o", link), spawn("convert", "--from", "jsonl", "--to", "jsonl", "--input", link)
    first.stdin.write(b"p53\n")
    assert b"p53" in second.stdout.readline()
    return first, second


def complaint(process):
    assert process.wait(PATIENCE) == 1
    [line] = process.stderr.read().decode().splitlines()
    return line


def test_a_chain_gives_the_bytes_of_the_pipe(spawn, folder):
    (folder / "text").write_bytes(LINES)
    a, b = f"ipc://{folder}/a", f"ipc://{folder}/b"
    start = ["tokenize", "--from", "lines", "--to", "msgpack", folder / "text"]
    stages = [spawn(*start, "--output", a), spawn("tag", "--jobs", 2, "--to", "msgpack", "--input", a, "--output", b)]
    assert output("convert", "--input", b) == output(
        "convert", stdin=output("tag", "--to", "msgpack", stdin=output(*start))
    )
    assert [stage.wait(PATIENCE) for stage in stages] == [0, 0]
    assert [path.name for path in folder.iterdir()] == ["text"]


def test_an_empty_stream_ends(spawn, link):
    receiver = spawn(*TO_JSONL, "--input", link)
    assert output(*TO_JSONL, "-o", link) == b""
    assert receiver.communicate(timeout=PATIENCE) == (b"", b"")
    assert receiver.returncode == 0


def test_a_slow_reader_holds_the_writer_back_and_loses_nothing(link):
    chunks, written = [random.Random(n).randbytes(CHUNK_BYTES) for n in range(5 * WINDOW)], []

    def write():
        with sending(Dialer(link), PATIENCE) as stream:
            for chunk in chunks:
                written.append(stream.write(chunk))

    with ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        with receiving(Listener(link), PATIENCE) as stream:
            for taken, chunk in enumerate(chunks):
                until(lambda taken=taken: len(written) >= min(taken + WINDOW, len(chunks)))
                assert len(written) <= taken + WINDOW
                assert stream.read(CHUNK_BYTES) == chunk
            assert stream.read() == b""
            assert not writer.done()  # it succeeds only once the reader has
        writer.result()


def test_a_failure_is_passed_down_the_chain(spawn, folder):
    a, b = f"ipc://{folder}/a", f"ipc://{folder}/b"
    middle = spawn("convert", "--from", "jsonl", "--to", "jsonl", "--input", a, "--output", b)
    last = spawn("convert", "--from", "jsonl", "--input", b, "-o", folder / "out.jsonl")
    failure("convert", "--from", "jsonl", "--to", "jsonl", "-o", a, stdin='{"text": "p53"}\n{"text": ')
    assert "failed" in complaint(middle)
    assert "failed" in complaint(last)
    assert not any(folder.iterdir())


def test_a_failure_before_any_output_is_passed_on(spawn, folder, link):
    receiver = spawn(*TO_JSONL, "--input", link, "--timeout", PATIENCE / 2)
    until((folder / "link").exists)
    assert "absent" in failure("tag", "--model", "absent", "-o", link)
    assert "an earlier stage failed" in complaint(receiver)


def test_a_killed_writer_is_an_error_and_not_a_short_result(flowing):
    first, second = flowing
    first.kill()
    assert "the stream is cut" in complaint(second)


def test_a_killed_reader_is_an_error(flowing):
    first, second = flowing
    second.kill()
    second.wait()
    first.stdin.close()
    assert "the next stage was killed" in complaint(first)


def test_a_failed_reader_is_an_error(spawn, link):
    receiver = spawn("convert", "--from", "msgpack", "--input", link)
    assert "the next stage failed" in failure(*TO_JSONL, "-o", link, stdin=LINES)
    assert receiver.wait(PATIENCE) == 1


def test_a_closed_pipe_ends_the_chain_quietly(flowing):
    first, second = flowing
    second.stdout.close()
    first.stdin.write(b"MDM2\n")
    assert second.wait(PATIENCE) == 0
    assert first.communicate(timeout=PATIENCE) == (b"", b"")
    assert first.returncode == 0


def test_a_second_writer_or_reader_is_refused_and_disturbs_nothing(flowing, link):
    first, second = flowing
    assert "already has a writer" in failure(*TO_JSONL, "-o", link, stdin="intruder")
    assert "already in use" in failure(*TO_JSONL, "--input", link)
    first.communicate(b"MDM2\n", PATIENCE)
    assert second.stdout.read() == b'{"id": "2", "text": "MDM2", "mentions": []}\n'
    assert (first.returncode, second.wait(PATIENCE)) == (0, 0)


@pytest.mark.parametrize(("option", "missing"), [("--input", "--output"), ("--output", "--input")])
def test_a_stage_gives_up_without_its_neighbour(link, option, missing):
    assert f"as its {missing}" in failure(*TO_JSONL, option, link, "--timeout", 0.1)


def test_a_server_is_not_a_stream(server):
    assert "tag --server" in failure(*TO_JSONL, "-o", server.endpoint)


def test_input_stands_for_the_dash_among_files(spawn, folder, link):
    tagged = output("tag", "--from", "lines", "--to", "conll", stdin=LINES)
    (folder / "one.conll").write_bytes(tagged)
    assert run("convert", "--input", link, folder / "one.conll").returncode == 2
    spawn("convert", folder / "one.conll", "-o", link)
    merged = output("merge", "--union", "--input", link, "-", folder / "one.conll")
    assert merged == output("merge", "--union", "-", folder / "one.conll", stdin=tagged)


def test_curve(spawn, folder, link):
    (reader, reader_secret), (writer, writer_secret), (_, stranger) = (make_keys(folder / name) for name in "rws")
    receiver = spawn(*TO_JSONL, "--input", link, "--key", reader_secret, "--allow", writer)
    with pytest.raises(GenepipeError, match="does not allow"), sending(Dialer(link, stranger, reader), PATIENCE):
        pass
    output(
        "convert",
        "--from",
        "lines",
        "--to",
        "tokens",
        "-o",
        link,
        "--key",
        writer_secret,
        "--server-key",
        reader,
        stdin="p53",
    )
    assert b'"p53"' in receiver.communicate(timeout=PATIENCE)[0]
