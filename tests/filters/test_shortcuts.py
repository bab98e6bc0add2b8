"""Work that is spared or spread gives the same bytes."""

import os

import pytest
from support import failure, output

from genepipe.core.batching import BATCH_CHARS
from genepipe.filters.cli import main
from genepipe.pipeline.components import Tag

TEXT = "Tumour necrosis factor (TNF) binds p53 in breast cancer.\n\nAspirin lowers IL-2 in mice.\n"


@pytest.fixture(scope="module", params=["conll", "msgpack"])
def featurized(request):
    return output("featurize", stdin=output("tokenize", "--from=lines", "--to", request.param, stdin=TEXT))


def as_conll(stream):
    return output("convert", "--to=conll", stdin=stream)


def test_a_network_is_run_once_for_both_directions(featurized, tmp_path, monkeypatch):
    (tmp_path / "in").write_bytes(forward := output("tag-fwd", stdin=featurized))
    monkeypatch.delattr(Tag, "annotate")
    assert main(["tag-bwd", str(tmp_path / "in"), "--to=conll", "-o", str(tmp_path / "out")]) == 0
    again = as_conll(output("tag-bwd", stdin=forward.replace(b"maker", b"other")))
    assert (tmp_path / "out").read_bytes().split(b'"bwd"')[1].split(b"\n")[0] == again.split(b'"bwd"')[1].split(b"\n")[
        0
    ]


def test_other_options_make_a_layer_of_their_own(featurized):
    both = output("tag-bwd", "--types=chemical", "--to=tsv", stdin=output("tag-fwd", stdin=featurized))
    assert b"Aspirin" in both and b"p53" not in both


def test_an_edited_layer_is_not_copied():
    forward = output("tag-fwd", stdin=output("featurize", stdin=output("tokenize", stdin=TEXT)))
    assert b"p53" in output("tag-bwd", "--to=tsv", stdin=forward.replace(b"B-gene", b"O"))


def test_a_rule_checks_the_types_as_a_model_does(featurized):
    tagged = output("tag-fwd", "--types=all", stdin=featurized)
    assert "no type 'gnee'" in failure("merge", "--union", "--types=gnee", stdin=tagged, status=2)
    assert output("merge", "--union", "--types=Chemical", "--to=tsv", stdin=tagged).count(b"\n") == 2


@pytest.mark.parametrize("format", ["tsv", "bioc-json", "html"])
def test_only_a_large_input_starts_workers(format, tmp_path, monkeypatch):
    forks, fork = [], os.fork
    monkeypatch.setattr(os, "fork", lambda: forks.append(1) or fork())
    monkeypatch.setattr("genepipe.filters.streaming.cores", lambda: 3)
    for size, may_fork in ((BATCH_CHARS // 2, False), (3 * BATCH_CHARS, True)):
        (tmp_path / "in").write_text((line := TEXT.replace("\n", " ") * 9 + "\n") * (size // len(line)))
        command = ["tag", "--from=lines", "--to", format, str(tmp_path / "in")]
        assert main([*command, "-o", str(tmp_path / "out")]) == 0
        assert bool(forks) == may_fork
    assert (tmp_path / "out").read_bytes() == output(*command, "--jobs=1")
