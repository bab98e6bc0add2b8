"""Where each corpus comes from, and how its downloads become the files of its folder."""

import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from genepipe import formats
from genepipe.corpora import genia
from genepipe.corpora.downloads import Download, Downloads
from genepipe.errors import DataError
from genepipe.formats import Source
from genepipe.formats.sink import open_sink


def _archive(repository: str, commit: str) -> Download:
    return Download(f"{repository.split('/')[1]}.tar.gz", f"https://github.com/{repository}/archive/{commit}.tar.gz")


def _file(url: str) -> Download:
    return Download(url.rpartition("/")[2], url)


_GENIA_COMMIT = "a155b14b6e852f57cb1c8ef760d3f23a3ea60e6e"
_GENE_INFO = "https://ftp.ncbi.nlm.nih.gov/gene/DATA/GENE_INFO"
_RAW = "https://raw.githubusercontent.com"
_KB = f"{_RAW}/clulab/bioresources/1133d78610994ce82f46aad652e3e155cf12ceba/src/main/resources/org/clulab/reach/kb"

BC2GM = _archive("spyysalo/bc2gm-corpus", "3317ed22ef25d910d704da4c24ad260306aa6d9c")
JNLPBA = _archive("spyysalo/jnlpba", "4455122de861c6e448e2e8c7f19ef8f49dbc32b2")
GENIA = _archive("allenai/genia-dependency-trees", _GENIA_COMMIT)
TREEBANK_TRAIN = _file(f"{_RAW}/allenai/genia-dependency-trees/{_GENIA_COMMIT}/mclosky/train.pmids")
AIONER = _archive("ncbi/AIONER", "b883c1a89485f8e187afa8425cbc4c958d0dab0d")
ELIFE = _archive("elifesciences/elife-articles", "HEAD")
SGD = _file("https://downloads.yeastgenome.org/curation/chromosomal_feature/SGD_features.tab")
LEXICONS = (
    _file(f"{_GENE_INFO}/Mammalia/Homo_sapiens.gene_info.gz"),
    _file(f"{_GENE_INFO}/Mammalia/Mus_musculus.gene_info.gz"),
    _file(f"{_GENE_INFO}/Invertebrates/Drosophila_melanogaster.gene_info.gz"),
    _file(f"{_GENE_INFO}/Non-mammalian_vertebrates/Danio_rerio.gene_info.gz"),
    _file(f"{_KB}/famplex.tsv.gz"),
    _file(f"{_KB}/PFAM-families.tsv.gz"),
    _file(f"{_KB}/ner/Gene_or_gene_product.tsv.gz"),
)

NOTICES = ("LICENSE", "NOTICE", "README.GM")  # they come along if a source has them
_TRAINING_PARTS = {"NLMgene_Train": "nlm-gene", "GNormPlus_Train": "gnormplus", "BioRED_TrainDev": "biored"}
_TEST_PARTS = ("NLMgene_Test", "GNormPlus_Test", "BioRED_Test")


def _write(path: Path, chunks: Iterable[bytes]) -> None:
    path.parent.mkdir(exist_ok=True)
    with open_sink(path) as file:
        file.writelines(chunks)


def _lines(lines: Iterable[str]) -> Iterator[bytes]:
    return (f"{line}\n".encode() for line in lines)


class _Members(dict[str, bytes]):
    def __init__(self, downloads: Downloads, archive: Download, pattern: str) -> None:
        super().__init__(downloads.members(archive, pattern))
        self._archive = archive

    def __missing__(self, name: str) -> bytes:
        raise DataError(f"{self._archive.name} does not hold {name}; take the corpus from a folder with --source")

    def copy_notices(self, folder: Path) -> None:
        for name in self.keys() & NOTICES:
            _write(folder / name, [self[name]])


def build_bc2gm(downloads: Downloads, folder: Path) -> None:
    pattern = r"(?:original-data|standoff)/(?:\w+/)??((?:train|test)/\w+\.(?:in|eval)|devel/\w+\.txt|NOTICE|README\.GM)"
    members = _Members(downloads, BC2GM, pattern)
    for part in ("train", "test"):
        for name in (f"{part}/{part}.in", f"{part}/GENE.eval", f"{part}/ALTGENE.eval"):
            _write(folder / name, [members[name]])
    _write(folder / "devel.ids", _lines(sorted(Path(name).stem for name in members if name.startswith("devel/"))))
    members.copy_notices(folder)


def build_jnlpba(downloads: Downloads, folder: Path) -> None:
    members = _Members(downloads, JNLPBA, r"(Genia4ER(?:task|eval)2\.iob2|MUID-PMID-map\.txt|LICENSE)")
    _write(folder / "train.iob2", [members["Genia4ERtask2.iob2"]])
    _write(folder / "test.iob2", [members["Genia4EReval2.iob2"]])
    members.copy_notices(folder)
    # JNLPBA names its abstracts by MEDLINE's old ids, and the treebank by PMID.
    pmids = dict(re.findall(rb"(\d+)\s+0*(\d+)", members["MUID-PMID-map.txt"]))
    treebank = set(re.findall(rb"0*(\d+)", downloads.path(TREEBANK_TRAIN).read_bytes()))
    ids = re.findall(rb"^###MEDLINE:(\d+)", members["Genia4ERtask2.iob2"], re.MULTILINE)
    outside = sorted({id.decode() for id in ids if pmids.get(id) not in treebank})
    _write(folder / "outside-treebank-train.ids", _lines(outside))


def build_genia(downloads: Downloads, folder: Path) -> None:
    members = _Members(downloads, GENIA, r"(GENIA_treebank_v1/\d+\.xml|mclosky/\w+\.pmids|LICENSE)")
    for part in ("train", "dev", "test"):
        pmids = re.findall(rb"0*(\d+)", members[f"mclosky/{part}.pmids"])
        names = [f"GENIA_treebank_v1/{pmid.decode()}.xml" for pmid in pmids]
        abstracts = [list(genia.sentences(name, members[name])) for name in names]
        _write(folder / f"{part}.ptb", _lines(tree for abstract in abstracts for _, tree in abstract))
        if part != "test":
            paragraphs = ("".join(f"{text}\n" for text, _ in abstract) for abstract in abstracts)
            _write(folder / f"{part}.sentences.txt", _lines(paragraphs))
    members.copy_notices(folder)


def _records(pubtator: bytes) -> Iterator[tuple[bytes, list[bytes]]]:
    """Each abstract's PMID, and its lines."""
    blocks = (block.splitlines() for block in re.split(rb"(?:\r?\n){2,}", pubtator.strip()))
    return ((lines[0].partition(b"|")[0], lines) for lines in blocks if lines)


def _aioner(downloads: Downloads) -> tuple[_Members, set[bytes]]:
    """AIONER's corpora, and the PMIDs of the gene corpora's test parts, which other training parts hold too."""
    members = _Members(downloads, AIONER, r"data/pubtator/(\w+)\.PubTator")
    return members, {pmid for name in _TEST_PARTS for pmid, _ in _records(members.get(name, b""))}


def build_abstracts(downloads: Downloads, folder: Path) -> None:
    members, tested = _aioner(downloads)
    for source, name in _TRAINING_PARTS.items():
        kept = (lines for pmid, lines in _records(members[source]) if pmid not in tested)
        _write(folder / f"{name}.pubtator", (b"\n".join(lines) + b"\n\n" for lines in kept))


def build_lexicons(downloads: Downloads, folder: Path) -> None:
    for lexicon in LEXICONS:
        shutil.copyfile(downloads.path(lexicon), folder / lexicon.name)
    _write(folder / f"{SGD.name}.gz", [downloads.path(SGD).read_bytes()])


def build_unlabelled(downloads: Downloads, folder: Path) -> None:
    members, tested = _aioner(downloads)
    texts = {
        pmid: b" ".join(line.split(b"|", 2)[-1].replace(b"\t", b" ") for line in lines[:2])
        for name in sorted(members)
        for pmid, lines in _records(members[name])
        if pmid.isdigit() and pmid not in tested
    }
    _write(folder / "abstracts.tsv.xz", (b"%b\t%b\n" % entry for entry in texts.items()))
    _write(folder / "elife.txt.xz", _lines(_elife_paragraphs(downloads)))


def _elife_paragraphs(downloads: Downloads) -> Iterator[str]:
    for name, xml in downloads.members(ELIFE, r"(elife[^/]*\.xml)"):
        for article in formats.reader("jats")(Source.of(xml, name)):
            for section in article.sections:
                if section.name in ("abstract", "paragraph", "caption"):
                    yield " ".join(article.text[section.start : section.end].split())
