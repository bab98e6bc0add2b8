"""Small made-up files, under the names that the examples of the docs use."""

import gzip
import shutil
import tarfile
from pathlib import Path

import pytest
import toy_corpus

from genepipe.filters.cli import main

CHECKOUT = Path(__file__).parents[2]
TITLE, ABSTRACT = "TNF binds its receptor.", "In human cells, p53 induces MDM2."
TEXT = f"{TITLE} {ABSTRACT}\n"
ARTICLE = f"<article><body><sec><title>{TITLE}</title><p>{ABSTRACT}</p></sec></body></article>"
PUBMED = (
    f"<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>{TITLE}</ArticleTitle>"
    f"<Abstract><AbstractText>{ABSTRACT}</AbstractText></Abstract></Article></MedlineCitation></PubmedArticle>"
    "</PubmedArticleSet>"
)
PUBTATOR = f"1|t|{TITLE}\n1|a|{ABSTRACT}\n1\t0\t3\tTNF\tGene\t7124\n1\t40\t43\tp53\tGene\t7157\n\n"
TREE = (
    "(TOP (S (NP (DT The) (NN protein)) (VP (VBZ grips) (NP (DT a) (NN site)) "
    "(PP (IN with) (NP (NN zinc) (NNS fingers)))) (. .)))\n"
)


def gene_info(taxon, gene, symbol):
    header = "#tax_id GeneID Symbol LocusTag Synonyms dbXrefs chromosome map_location description type_of_gene"
    header += " Symbol_from_nomenclature_authority Full_name_from_nomenclature_authority Nomenclature_status"
    header += " Other_designations Modification_date Feature_type"
    row = f"{taxon} {gene} {symbol} - DIF - 1 - cachectin protein-coding {symbol} cachectin O - 20200101 -"
    return f"{header}\n{row}\n".replace(" ", "\t")


FILES = {
    "paper.txt abstract.txt lines.gz": TEXT,
    "article.nxml articles/article.nxml": ARTICLE,
    "pubmed25n0001.xml.gz pubmed26n0001.xml.gz baseline/pubmed26n0001.xml.gz": PUBMED,
    "corpus.pubtator gold.pubtator corpora/abstracts/biored.pubtator": PUBTATOR,
    "export.csv": f"Key,Summary\n1,{TITLE}\n",
    "corpus.conll corpora/jnlpba/train.iob2": toy_corpus.conll(40),
    "dev.conll": toy_corpus.conll(20, seed=1),
    "gold.ptb corpora/genia/train.ptb corpora/genia/dev.ptb": TREE,
    "corpora/bc2gm/train/train.in corpora/bc2gm/test/test.in": f"S1 {TITLE}\nS2 {ABSTRACT}\n",
    "corpora/bc2gm/train/GENE.eval corpora/bc2gm/test/GENE.eval": "S1|0 2|TNF\nS2|13 15|p53\nS2|23 26|MDM2\n",
    "corpora/bc2gm/train/ALTGENE.eval corpora/bc2gm/test/ALTGENE.eval": "S2|2 15|human cells, p53\n",
    "Homo_sapiens.gene_info.gz": gene_info(9606, 7124, "TNF"),
    "Mus_musculus.gene_info.gz": gene_info(10090, 21926, "Tnf"),
}
PACKAGES = {"PMC13900.tar.gz": "article.nxml", "oa_comm_txt.tar.gz": "paper.txt"}
MODELS = {"ova.model": "svm-ova", "ovo.model": "svm-ovo", "crf.model": "crf-lbfgs"}


@pytest.fixture(scope="session")
def prepared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    for names, text in FILES.items():
        for path in map(folder.joinpath, names.split()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())
    for name, member in PACKAGES.items():
        with tarfile.open(folder / name, "w:gz") as package:
            package.add(folder / member, f"PMC13900/{member}")
    for name, algorithm in MODELS.items():
        options = ["--algorithm", algorithm, "--features", "plain", "-o", str(folder / name)]
        assert main(["train", *options, str(folder / "corpus.conll")]) == 0
    shutil.copytree(CHECKOUT / "bin", folder / "bin")
    (folder / "docs").mkdir()
    for name in ("example.txt", "papers.xml"):
        shutil.copy(CHECKOUT / "docs" / name, folder / "docs")
    return folder
