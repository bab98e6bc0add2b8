"""Several models in one pass."""

import json
import pickle

import pytest
from support import failure, output

from genepipe import Tagger
from genepipe.errors import UsageError

TEXT = "Imatinib inhibits the human p53 gene in peripheral blood lymphocytes. So does IL-2 in T cells."


def test_each_model_finds_what_it_finds_alone():
    both = Tagger(["gene", "jnlpba"], types="chemical,gene,cell_type")
    alone = Tagger(types="chemical,gene").tag(TEXT) + Tagger("jnlpba", types="cell_type").tag(TEXT)
    assert (
        both.tag(TEXT) == sorted(alone, key=lambda mention: mention.start) == pickle.loads(pickle.dumps(both)).tag(TEXT)
    )
    assert {mention.type for mention in alone} == {"chemical", "gene", "cell_type"}
    assert Tagger(["gene", "jnlpba"], types="chemical").tag(TEXT) == alone[:1]


@pytest.mark.parametrize("models", [["gene", "bc2gm"], ["bc2gm", "gene"]])
def test_within_a_type_the_earlier_model_wins(models):
    first, second = (Tagger(model).tag(TEXT) for model in models)
    assert Tagger(models).tag(TEXT) == first and [m.text for m in first] != [m.text for m in second]


def test_wrong_choices_are_refused():
    with pytest.raises(UsageError, match=r"no model has the type 'drug'.*cell_type, chemical"):
        Tagger(["gene", "jnlpba"], types="gene,drug")
    assert "one --model" in failure("tag", "--model=gene", "--model=jnlpba", "--server=ipc://absent", status=2)


def test_tag_and_batch_take_the_option_again(tmp_path):
    (tmp_path / "a.txt").write_text(TEXT)
    options = "a.txt", "--model=gene", "--model=jnlpba", "--to=jsonl"
    output("batch", *options, "--out-dir=out", cwd=tmp_path)
    record = json.loads(output("tag", *options, cwd=tmp_path))
    assert record == json.loads((tmp_path / "out/a.jsonl").read_text())
    assert {"gene", "cell_type"} <= {mention["type"] for mention in record["mentions"]} and len(
        record["sentences"]
    ) == 2
