"""One list of components, however it is run."""

import shutil
import subprocess

import pytest
from support import GENEPIPE, output

from genepipe import Document, Parser, Tagger, formats
from genepipe.core import FOUND, _spans
from genepipe.core.model_file import ModelFile, locate
from genepipe.pipeline import Pipeline
from genepipe.pipeline.components import Parse

TEXTS = ["Tumour necrosis factor (TNF) binds p53 in human cells. TNF is a cytokine.", "", "IL-2 and IL-4 (in mice)"]


def fresh():
    return [Document(str(number), text) for number, text in enumerate(TEXTS)]


@pytest.mark.parametrize("name", ["gene", "bc2gm", "jnlpba", "genia-pos"])
def test_the_components_store_all_that_the_file_held(name, tmp_path):
    Pipeline.load(name).save(tmp_path / "copy")
    old, new = ModelFile.open(name), ModelFile.open(tmp_path / "copy")
    assert (new.settings, new.provenance) == (old.settings, old.provenance)
    assert {k: a.tobytes() for k, a in new.arrays.items()} == {k: a.tobytes() for k, a in old.arrays.items()}


@pytest.mark.parametrize("name", ["gene", "jnlpba", "genia-pos"])
@pytest.mark.parametrize("encoding", ["conll", "msgpack"])
def test_cutting_the_list_anywhere_gives_what_the_whole_gives(name, encoding):
    components = Tagger(name).pipeline.components
    whole = formats.writer("tsv").render(Pipeline(components).run(fresh()))
    assert whole.count(b"\n") > 3
    for cut in range(1, len(components)):
        data = formats.writer(encoding).dumps(Pipeline(components[:cut]).stage(fresh()))
        documents = list(formats.reader(encoding)(formats.Source.of(data)))
        assert formats.writer("tsv").render(Pipeline(components[cut:]).stage(documents)) == whole


def test_no_mention_object_is_made_for_a_table(monkeypatch):
    monkeypatch.delattr(_spans, "mentions")
    assert b"NCBIGene:7124" in formats.writer("tsv").render(Tagger().pipeline.run(fresh()))


def test_a_whole_run_leaves_only_its_results():
    documents = list(Pipeline([*Tagger().pipeline.components, Parse(Parser())]).run(fresh()))
    assert [(list(d.layers), d.tokens, d.columns, len(d.trees)) for d in documents] == [
        ([FOUND], None, {}, trees) for trees in (2, 0, 1)
    ]


def test_overwriting_the_model_does_not_disturb_a_running_tag(tmp_path):
    live, line = shutil.copy(locate("gene"), tmp_path / "live.model"), b"BRCA1 is mutated in women.\n"
    command = [*GENEPIPE, "tag", "--model", live, "--from", "lines", "--to", "jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as running:
        running.stdin.write(line)
        first = running.stdout.readline()
        shutil.copy(locate("hugo"), live)
        rest, _ = running.communicate(b"So is TP53 in men.\n")
    assert first + rest == output("tag", *command[-4:], stdin=line + b"So is TP53 in men.\n")
