import gzip

import pytest
from support import failure, output

from genepipe import Linker
from genepipe.errors import DataError
from genepipe.formats import Source
from genepipe.linking.orthologues import group_orthologues
from genepipe.linking.sources import index_from_files
from genepipe.vocabulary.gene_info import read_gene_info
from genepipe.vocabulary.lists import read_list
from genepipe.vocabulary.obo import read_obo
from genepipe.vocabulary.terms import Term


def line(taxon, id, symbol, synonyms="-", name="-", designations="-", type="protein-coding"):
    fields = [taxon, id, symbol, "-", synonyms, "-", 1, "-", name, type, symbol, name, "O", designations, 2021, "-"]
    return "\t".join(map(str, fields)) + "\n"


GENE_INFO = "#tax_id\tGeneID\tSymbol\n" + "".join(
    [
        line(10116, 1, "Bdnf", name="brain-derived neurotrophic factor"),
        line(10116, 2, "Zork1", "Zk1|Grue", "zorkin kinase 1", "dungeon protein"),
        line(10116, 3, "NEWENTRY"),
        line(559292, 4, "GAL4"),
        line(123456, 5, "qux7"),
    ]
)


@pytest.fixture
def gene_info(tmp_path):
    path = tmp_path / "mixed.gene_info.gz"
    path.write_bytes(gzip.compress(GENE_INFO.encode()))
    return path


def test_reading_gene_info(gene_info, tmp_path):
    assert list(read_gene_info(gene_info, {10116}))[1:] == [
        Term(10116, "2", "Zork1", ("Zk1", "Grue"), "zorkin kinase 1", ("dungeon protein",))
    ]
    (tmp_path / "cut").write_text(GENE_INFO[:-30])
    with pytest.raises(DataError, match="line 6: not a gene_info line"):
        list(read_gene_info(tmp_path / "cut"))


def test_the_command_builds_an_index_of_other_species(gene_info, tmp_path, symbols):
    output("build-index", gene_info, "-o", tmp_path / "index")
    linker = Linker(tmp_path / "index")
    assert symbols("{BDNF} and {zorkin kinase-1} in rats", linker) == ["Bdnf", "Zork1"]
    assert symbols("{Gal4p} in yeast", linker) == ["GAL4"]
    assert symbols("{Qux-7} and {TNF}", linker) == ["qux7", None]
    assert symbols("{BDNF} and {qux7}", Linker(tmp_path / "index", 123456)) == [None, "qux7"]
    assert linker.checksum != Linker().checksum
    assert "a file of its own" in failure("build-index", gene_info, "-o", gene_info, status=2)


def test_one_species_and_a_list_that_extends_it(gene_info, tmp_path, symbols):
    (tmp_path / "more.csv").write_text("id,synonyms\nNCBIGene:2,frobozz\n")
    linker = Linker(index_from_files([gene_info, tmp_path / "more.csv"], "rat"))
    assert linker.indexes[0].taxa == [10116]
    assert symbols("{Frobozz} and {Grue}", linker) == ["Zork1", "Zork1"]
    assert symbols("{BDNF} in mice. These mice", linker) == [None]
    with pytest.raises(DataError, match="no genes of the species mouse"):
        index_from_files([gene_info], "mouse")


def test_stray_subspecies_do_not_make_every_species_welcome(tmp_path, symbols):
    fillers = [line(9606, number, f"ZORK{number}") for number in range(1, 100)]
    (tmp_path / "human").write_text("".join([*fillers, line(9606, 100, "BDNF"), line(63221, 101, "ND1")]))
    linker = Linker(index_from_files([tmp_path / "human"]))
    assert symbols("{BDNF} in patients", linker) == ["BDNF"]
    assert symbols("{BDNF} in rats. These rats", linker) == [None]


def test_an_own_list_is_trusted_whatever_the_species(tmp_path, marked):
    (tmp_path / "list").write_text("L:1\tNF-kB\nL:2\tTNF\tcachectin\nL:3\tQ\nL:4\tA1\tboth\nL:5\tA2\tboth\nL:6\tMMPs\n")
    document = marked("{NF-κB}, {Cachectin}, {Q}, {MMPs}, {TNF kinase} and {both} in rats")
    Linker(index_from_files([tmp_path / "list"])).annotate([document])
    assert [mention.ids for mention in document.mentions] == [("L:1",), ("L:2",), ("L:3",), ("L:6",), (), ()]


def listed(content):
    source = Source.of(content.encode(), "list")
    return [(gene.id, gene.symbol, gene.synonyms) for gene in read_list(source, source.lines())]


@pytest.mark.parametrize(
    "content",
    [
        "7\tTNF\tDIF|cachectin\n",
        "7,TNF,DIF,cachectin",
        "Gene name,Gene stable ID,Gene Synonym\nTNF,7,DIF|cachectin",
        "\ufeffGene ID;Symbol;Aliases\r\n7;TNF;DIF, cachectin\r\n;;\r\n",
        'My genes\n\nsymbol,notes,id,synonyms\n# checked\n TNF ,x,7,"DIF; cachectin"\n',
    ],
)
def test_layouts_of_a_list(content):
    assert listed(content) == [("7", "TNF", ("DIF", "cachectin"))]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("TNF\t7124\nIL6\t3569\n", "which column"),
        ("Nummer\tKürzel\n7124\tTNF\n", "which column"),
        ("My genes\n7124\tTNF\n", "which column"),
        ("#tax_id;GeneID;Symbol;LocusTag;Synonyms;dbXrefs\n", "line 1: a gene_info table that was edited"),
        ("id,symbol\n1,A\n,B\n", "line 3: the row has no id"),
        ("id,symbol\n1,A,B\n", "line 2: more columns"),
        ('id,symbol\n1,"A\n', "check its quotes"),
        ("id,symbol,species\n1,A,unicorn\n", "line 2: unknown species"),
    ],
)
def test_bad_lists(content, cause):
    with pytest.raises(DataError, match=cause):
        listed(content)


def test_an_empty_file(tmp_path):
    (tmp_path / "empty").touch()
    assert "no names" in failure("build-index", tmp_path / "empty", "-o", tmp_path / "index")
    assert not (tmp_path / "index").exists()


def test_orthologues():
    genes = [Term(10090, "1", "Trp53", ("Tp53",)), Term(9606, "2", "TP53"), Term(9606, "3", "MYC")]
    genes += [Term(7955, "4", "myca"), Term(7955, "5", "mycb"), Term(7227, "6", "Myc"), Term(10090, "7", "Myc")]
    assert [[gene.id for gene in group] for group in group_orthologues(genes)] == [["2", "1"], list("3745"), ["6"]]


OBO = r"""format-version: 1.2

[Term]
id: X:1 ! the first
name: grue bite {source="me"}
synonym: "bite of a \"grue\"" EXACT []
synonym: "wound" BROAD []

[Typedef]
id: part_of
name: part of

[Term]
id: X:2
name: old wound
is_obsolete: true
"""


def test_reading_an_ontology():
    source = Source.of(OBO.encode(), "x.obo")
    assert list(read_obo(source, source.lines())) == [Term(0, "X:1", "grue bite", ('bite of a "grue"',))]
    source = Source.of(b"[Term]\nname: a\n", "x.obo")
    with pytest.raises(DataError, match="line 1: the term has no id"):
        list(read_obo(source, source.lines()))


def test_indexes_of_several_types_and_of_ones_own(tmp_path, symbols):
    (tmp_path / "x.obo").write_text(OBO)
    (tmp_path / "more").write_text("Y:1\tGout\nY:2\tGrue bite\n")
    indexes = [tmp_path / name for name in "abc"]
    for index, (kind, name) in zip(indexes, [("Disease", "x.obo"), ("disease", "more"), ("harm", "more")], strict=True):
        output("build-index", "--type", kind, tmp_path / name, "-o", index)
    text = "{disease=Grue bites}, {disease=gout}, {disease=asthma}, {harm=gout} and {TNF} in patients"
    assert symbols(text, Linker(indexes)) == ["grue bite", "Gout", None, "Gout", "TNF"]
    table = output("tag", "--types=disease", "--index", indexes[0], "--index", indexes[1], stdin="Patients with gout.")
    assert b"\tY:1\tGout\n" in table
    assert "is for the type disease" in failure("tag", "--index", indexes[0], stdin="Gout.", status=2)


def test_gene_info_is_for_genes(gene_info, tmp_path):
    assert "--type gene" in failure("build-index", "--type=disease", gene_info, "-o", tmp_path / "index", status=2)
