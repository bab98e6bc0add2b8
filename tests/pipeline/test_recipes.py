"""`train --config`, on a small scale, for every component and every kind of model."""

from pathlib import Path

import numpy as np
import pytest
import toy_corpus

from genepipe import Document, Linker, Parser, Tagger, models
from genepipe.core import FOUND, Layer, _hashing
from genepipe.core.model_file import ModelFile, shipped_models
from genepipe.errors import DataError
from genepipe.filters.cli import main
from genepipe.pipeline import Pipeline
from genepipe.pipeline.building import files_of, read_recipe
from genepipe.pipeline.components import Merge, Tag
from genepipe.pipeline.corpus_files import read_corpora
from genepipe.pipeline.recipe import CorpusFiles, Pieces, Swaps
from genepipe.scoring import score_documents
from genepipe.tagging.features.feature_set import FeatureSet
from genepipe.tagging.features.templates import seeds
from genepipe.vocabulary.tables import read_table_names

RECIPES = Path(models.__file__).with_name("recipes")
RERANKED = """
features = "../reranked.features"
link = true

[[corpus]]
name = "toy"
files = ["../train.conll"]
development = ".*7"

[[tagger]]
iterations = 30

[[tagger]]
backward = true
iterations = 30

[reranker]
folds = 2

[credit]
annotated = "made up"
"""
GENE_INFO = "".join(
    f"{taxon}\t{id}\t{symbol}\t-\t{alias}\t-\t1\t-\tzork one\tprotein-coding\t{symbol}\tzork one\tO\t-\n"
    for taxon, id, symbol, alias in ((9606, 1, "ZORK1", "FROB2"), (10090, 2, "Zork1", "-"))
)


@pytest.fixture
def build(genepipe, folder):
    """The recipe lies in a folder of its own, from which its paths count."""
    (folder / "recipes").mkdir()
    (folder / "names.txt").write_text("kromycin\nsulfate\n")
    (folder / "reranked.features").write_text("include toy.features\nlexicon own = names.txt\neach(lexicon)\n")

    def run(recipe, *arguments, status=0):
        (folder / "recipes/own.toml").write_text(recipe)
        return genepipe("train", "--config", "recipes/own.toml", "-o", "own.model", *arguments, status=status)

    return run


def test_a_whole_model_with_a_reranker(build):
    build(RERANKED, "--jobs", 1)
    model = Pipeline.load("own.model")
    assert model[Merge].reranker and len(model[Tag].taggers.decoders) == 2
    assert model.provenance["annotated"] == "made up"
    documents = toy_corpus.documents(60, seed=3)
    Tagger(model).annotate(documents)
    score = score_documents(documents)
    assert score.f1 > 97
    assert score.ece < 0.15
    build(RERANKED, "--jobs", 2)
    assert Pipeline.load("own.model").checksum == model.checksum


def test_it_reports_scores_on_what_was_not_learned_from(build, capsys):
    build(RERANKED)
    assert main(["train", "--config", "recipes/own.toml", "-o", "own.model"]) == 0
    titles = [line.partition(":")[0] for line in capsys.readouterr().err.splitlines()]
    assert titles == ["cross-validated on toy, exact match", "development on toy, exact match"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("folds", "fold", "unknown key 'fold'"),
        ("iterations = 30", "iterations = 'many'", "tagger.1.iterations"),
        ("iterations = 30", "algorithm = 'crf'", "choose from crf-lbfgs"),
        ("iterations = 30", "corpora = ['other']", "no corpus named other"),
        ("../reranked.features", "../toy.features", "needs a lexicon"),
        ("link = true", "viterbi = true", "a reranker refines"),
        ("link = true", "kind = 'robot'", "no kind 'robot'"),
        (".*7", "(", "regular expression"),
        ("iterations = 30", "threads = 2", "unknown key 'threads'"),
        ("iterations = 30", "parameters = { depth = 2 }", "tagger.1: crf-lbfgs has no parameter 'depth'"),
        ("iterations = 30", "algorithm = 'network'\nl2 = 1", "no --l2"),
        ('name = "toy"', "types = ['drug']\npieces = { patterns = {} }", "leave out types"),
        ('name = "toy"', "alternatives = '../train.conll'", "go with gold"),
        (RERANKED, "kind = 'parser'\nepochs = 3\ntreebank = { files = ['../train.conll'] }", 'method = "neural"'),
        ("../train.conll", "../own.model", "is an input"),
    ],
)
def test_a_mistake_is_named(build, folder, old, new, message):
    (folder / "own.model").write_text("kept")
    assert message in build(RERANKED.replace(old, new), status=2)
    assert (folder / "own.model").read_text() == "kept"


@pytest.mark.parametrize("arguments", [["train.conll"], ["--l2", 3], ["--bidirectional"]])
def test_options_beside_a_recipe_are_refused(build, arguments):
    assert "leave out" in build(RERANKED, *arguments, status=2)


def test_the_forms_of_a_mention_with_alternatives(folder):
    (folder / "train.in").write_text("s1 the human p53 gene binds Max\n")
    (folder / "GENE.eval").write_text("s1|8 14|p53 gene\ns1|20 22|Max\n")
    (folder / "ALT.eval").write_text("s1|8 10|p53\ns1|3 14|human p53 gene\ns1|8 22|p53 gene binds Max\n")
    files = CorpusFiles([folder / "train.in"], "bc2gm", gold=folder / "GENE.eval", alternatives=folder / "ALT.eval")
    (document,), _ = read_corpora([files])
    forms = {name: [mention.text for mention in layer.mentions] for name, layer in document.layers.items()}
    assert (forms["shortest"], forms["longest"]) == (["p53", "Max"], ["human p53 gene", "Max"])
    assert len(forms["accepted"]) == 5


def test_pieces_that_hold_no_mention(folder):
    (folder / "text.txt").write_text("Myc is in the (Figure 2) and it was in DMEM with Max\n")
    rules = Pieces({r"\(Figure \d\)": 5}, terms="DMEM")
    pieces, _ = read_corpora([CorpusFiles([folder / "text.txt"], pieces=rules)])
    assert [(piece.text, piece.given) for piece in pieces] == [
        ("in the (Figure 2) and it", []),
        ("was in DMEM with", []),
    ]


def test_a_treebanks_tags_and_a_parser(build, folder):
    (folder / "trees.ptb").write_text("(TOP (S (NP (NN IL-2)) (VP (VBZ binds))))\n" * 9)
    build('features = "pos"\n[[corpus]]\nfiles = ["../trees.ptb"]\nlabels = "pos"\nfine_tokens = true')
    assert [mention.type for mention in Tagger("own.model").tag("IL-2 binds")] == ["NN", "NN", "NN", "VBZ"]
    build('kind = "parser"\n[treebank]\nfiles = ["../trees.ptb"]')
    assert str(*Parser("own.model").parse("IL-2 binds")) == "(TOP (S (NP (NN IL-2)) (VP (VBZ binds))))"


def test_an_index_and_a_list_of_names(build, folder):
    (folder / "genes.gene_info").write_text(GENE_INFO)
    (folder / "genes.tsv").write_text("taxon\tid\tsymbol\tx\talias\n" + GENE_INFO)
    abstracts = [(number, *(("mice", 2) if number % 2 else ("humans", 1))) for number in range(1, 41)]
    rows = (f"{n}|t|grumio in {species}\n{n}|a|So.\n{n}\t0\t6\tgrumio\tGene\t{id}\n\n" for n, species, id in abstracts)
    (folder / "own.pubtator").write_text("".join(rows))
    (folder / "text.txt").write_text("We studied zork one (ZO).\n")
    build("""
        kind = "index"
        never = "FROB2"
        vocabulary = [{ file = "../genes.tsv", id = "id", symbol = ["symbol"], synonyms = ["alias"], taxon = "taxon" }]
        corpus = [{ files = ["../own.pubtator"] }]
        unlabelled = [{ files = ["../text.txt"] }]
    """)
    documents = [Document("", text) for text in ("Grumio of mice", "Grumio of humans", "FROB2  of humans")]
    for document in documents:
        document.layers[FOUND] = Layer([document.mention(0, len(document.text.split()[0]))])
    Linker("own.model").annotate(documents)
    assert [document.mentions[0].symbol for document in documents] == ["Zork1", "ZORK1", None]
    build('kind = "names"\ngene_info = "../genes.gene_info"')
    assert (ModelFile.open("own.model").kind, ModelFile.open("own.model").provenance) == ("names", {"genes": 2})


@pytest.mark.parametrize("name", shipped_models())
def test_every_shipped_model_has_a_recipe_whose_files_exist(name, shared):
    recipe = read_recipe(RECIPES / f"{name}.toml")
    assert recipe.kind == ModelFile.open(name).kind
    paths, kept_out = list(files_of(recipe)), [*files_of([own.pretraining for own in getattr(recipe, "tagger", [])])]
    assert paths and all(path.exists() or path.suffix == ".model" for path in paths)
    assert [path for path in paths if "test" in path.name] == [path for path in kept_out if "test" in path.name]


def test_a_lexicon_from_a_table_as_a_spreadsheet_saves_it(folder):
    rows = '"Kind"\t"Name"\t"Synonyms"\r\n"organism "\t"Zorka frobi"\t"zork|frob"\r\n"other"\t"Blah"\r\n'
    (folder / "table.tsv").write_text(rows, "utf-8-sig")
    assert list(read_table_names("table.tsv", ["name", "synonyms"], {"kind": "organism"})) == [
        "Zorka frobi",
        "zork",
        "frob",
    ]
    with pytest.raises(DataError, match="no tab-separated column id"):
        list(read_table_names("table.tsv", ["id"], {}))


def test_a_student_learns_from_a_teachers_labels_as_corrected(build, folder):
    build(RERANKED)
    (folder / "own.model").rename("teacher.model")
    (folder / "plain.txt").write_text("\n".join(document.text for document in toy_corpus.documents(200, seed=5)))
    (folder / "rules.toml").write_text("group = ['patients']\nnone = ['(?:acute |chronic renal )?[a-z]+itis']")
    (folder / "recipes/base.toml").write_text(
        "[[corpus]]\nfiles = ['../plain.txt']\nformat = 'lines'\n"
        "labelled_by = '../teacher.model'\ncorrections = '../rules.toml'"
    )
    build("include = ['base.toml']\nfeatures = '../toy.features'\n[[tagger]]\nalgorithm = 'network'")
    found = Tagger("own.model").tag("We gave wuxomycin to patients with wuxitis .")
    assert [(mention.text, mention.type) for mention in found] == [("wuxomycin", "drug"), ("patients", "group")]


def test_a_recipes_own_key_wins_over_an_included_one_even_if_it_is_the_default(tmp_path):
    (tmp_path / "base.toml").write_text("link = true\nthreshold = 0.3")
    (tmp_path / "own.toml").write_text("include = ['base.toml']\nlink = false")
    recipe = read_recipe(tmp_path / "own.toml")
    assert (recipe.link, recipe.threshold) == (False, 0.3)


def test_a_network_beside_a_crf_is_pretrained_on_all_but_the_overlap(build, folder):
    def rows(name):
        return f"We\tO\nsaw\tO\nthat\tO\n{name}\tB-drug\nwas\tO\nthere\tO\n\nWe\tO\nsaw\tO\nthat\tO\nit\tO\n\n"

    (folder / "other.conll").write_text((rows("Qq") + rows("Zz")) * 50)
    (folder / "held.txt").write_text("Nothing. We saw that ZZ was there.\n")
    build("""
        features = '../toy.features'
        corpus = [
            { name = 'own', files = ['../train.conll'] },
            { name = 'other', files = ['../other.conll'], annotates = ['drug'] },
        ]
        [[tagger]]
        corpora = ['own']
        [[tagger]]
        algorithm = 'network'
        corpora = ['own']
        parameters = { hidden = 8, context = 0 }
        pretraining = { corpora = ['other'], apart_from = [{ files = ['../held.txt'] }] }
    """)
    taggers = Pipeline.load("own.model")[Tag].taggers
    (seed,) = seeds(list(FeatureSet.parse("word").templates))
    keys = _hashing.combine(np.full(2, seed), _hashing.hash_cells(["Qq", "Zz"]))
    learned, left_out = taggers.weights.rows(keys, np.zeros(2, np.int32))
    assert learned[-8:].any() and not learned[:-8].any() and not left_out.any()


def test_made_up_names_take_the_place_of_mentions(folder):
    (folder / "own.pubtator").write_text("1|t|We saw TNF rise. So it did.\n1|a|\n1\t7\t10\tTNF\tgene\n")
    (folder / "forms.toml").write_text(
        'names = ["[{stem}{1-2}]::[X]"]\nsentences = ["[{stem}=chemical] fell."]\nrepeats = 1\nlists = { stem = "A_b" }'
    )
    swaps = Swaps(type="gene", forms=folder / "forms.toml", count=20)
    documents, _ = read_corpora([CorpusFiles(files=[folder / "own.pubtator"], swaps=swaps)])
    assert {(own.text, *((m.text, m.type) for m in own.given)) for own in documents} == {
        ("We saw A b1::X rise.", ("A b1", "gene"), ("X", "gene")),
        ("We saw A b2::X rise.", ("A b2", "gene"), ("X", "gene")),
        ("A b fell.", ("A b", "chemical")),
    }
