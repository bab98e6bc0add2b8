"""The corpora, and the checksums of the copies that the shipped models were trained and measured on."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from genepipe.corpora import recipes
from genepipe.corpora.downloads import Download, Downloads
from genepipe.corpora.recipes import AIONER, BC2GM, ELIFE, GENIA, JNLPBA, LEXICONS, SGD, TREEBANK_TRAIN


class File(NamedTuple):
    size: int  # the size and the checksum are of the content, unpacked if it is compressed
    sha256: str
    exact: bool  # False if the source changes over time, or a fresh conversion may differ in details


class Corpus(NamedTuple):
    name: str
    about: str
    terms: str
    sources: tuple[Download, ...]
    build: Callable[[Downloads, Path], None]
    files: dict[str, File]


_CHECKSUMS = """
abstracts/biored.pubtator 1479888 ~ 81080318da7a262a31a445c0d7efa720a931a4b559b1a2c0eec0b7d306335a20
abstracts/gnormplus.pubtator 837106 ~ 09596e7bad10c9f0be11f44a4e3609c200994ca36a21fc9ad3f08016e832c8b6
abstracts/nlm-gene.pubtator 1284923 ~ 9241b7217ff13753ca61013bd7518dd420ca66647662cd6096cf60a3c0f31370
bc2gm/devel.ids 37519 = 8b57a38920d93fc124e57dd17529ee02761b01da7da8f6c37644b96901666234
bc2gm/test/ALTGENE.eval 197812 = 07bee7571c3197db1b886cc790c6f488f2408d3d012006865cc926d93b6c7b8d
bc2gm/test/GENE.eval 215118 = e6df54b52d337a02a5b11432d132b28c7c657f717e1fe6e8035d3c7b2a18bf4f
bc2gm/test/test.in 842987 = dc1b919a143f99d0cb9182a3a26b1c98e46799d052a463d4c212c49532f123fd
bc2gm/train/ALTGENE.eval 565323 = 39b33098791c57747db1f8b6f91109879310fc726ba52dd3e446f9653d795bf5
bc2gm/train/GENE.eval 626733 = 6f2b01a25d700f1fddcc7dea6a1b722498b5a9ad6cf12b19ec9d36ab3b63ad87
bc2gm/train/train.in 2515605 = 408f32a796e7aa8ed5b6428c1887e084282b42a02409bba151d0bda3698ca6e3
genia/dev.ptb 576929 ~ 8fada7a49a33d5c59e2504f0ce0084e59a7bac1c94d3f4389f2963a2229544db
genia/dev.sentences.txt 222368 ~ 4fcc22733d3e4454b667f3ed02047c37cc067f721d157da1e03496ed78a94470
genia/test.ptb 571061 ~ 7878468cb42116ce09447a8e64a25c24840dcc1c4fe519f22cdb0513ee63393c
genia/train.ptb 5932902 ~ 33f9102fdeb22058d3e16b0058a6b37a99cdaa49a26c9758f1e2c734174661af
genia/train.sentences.txt 2307526 ~ 21f261acb8b816dccdd47ba0394e135e8ddd7532860fec325e4914752707f5ab
jnlpba/outside-treebank-train.ids 4043 ~ 9f5f6b38ac4e0f340fdb292204da9a676c1f005bc9bcfae93eae6f57fd4e68fa
jnlpba/test.iob2 999303 = 4334602737eef0aa3a91c8d5b5122f23447baa85c276c27385f921cb228a1e7c
jnlpba/train.iob2 4919284 ~ 774878c8a4c9231a3cf83abee1bcdb380f70ccc171e4ba909aec7f7c40be8ff5
lexicons/Danio_rerio.gene_info.gz 8556390 ~ ae38430369003f9151815fe7806aa790934d0f6b4f7826475feea9bfcb86a056
lexicons/Drosophila_melanogaster.gene_info.gz 5198283 ~ 9bf4f69d611f30c845e4f29a29b4ddc21135c318eaf42fdfa12e50a84c9d3992
lexicons/Gene_or_gene_product.tsv.gz 2576800 ~ cdc1d6d537a6d4106041df01f20ce75843bbd8cd7f66fd9e2efc09f8415deb9d
lexicons/Homo_sapiens.gene_info.gz 13742708 ~ c3de50d145b23d1c019a66b787dc9a0be4ce11526efa2ec6d49dd0f0795b91e6
lexicons/Mus_musculus.gene_info.gz 14559495 ~ 5746cf24a37668465a204c5400ab4ccf5c96634217fcbaa23d9edb352210b47c
lexicons/PFAM-families.tsv.gz 956549 = c9e91dcf43e8ce5a0d12dbcc7d67c3a95991c11e505a0441f23975639fbfcb3e
lexicons/SGD_features.tab.gz 3219077 ~ 82f2de688b4304ce992b92b378a400f2774a77f7d138fd642c4c6453f2fb14c3
lexicons/famplex.tsv.gz 47977 = 80a4d28df95e25dce44b129a4f8aa0b97d3754262b8612e77785ea5cafc9327e
unlabelled/abstracts.tsv.xz 7391684 ~ f0a59e5a42b278d7cb73074b725d7ed7822d969a04f52a200b56c5ba4610f647
unlabelled/elife.txt.xz 100595823 ~ 4b525026a5918f10fcb02b1d44a796387b011424199492b28280495074a97c02
"""  # path, size, = for exact or ~, SHA-256


def _corpus(name: str, about: str, terms: str, *sources: Download) -> Corpus:
    rows = (line.removeprefix(f"{name}/").split() for line in _CHECKSUMS.splitlines() if line.startswith(f"{name}/"))
    files = {path: File(int(size), sha256, mark == "=") for path, size, mark, sha256 in rows}
    return Corpus(name, about, terms, sources, getattr(recipes, f"build_{name}"), files)


_LEXICON_TERMS = "NCBI, public domain; Saccharomyces Genome Database; CLU Lab's bioresources, Apache-2.0"
_ALL = (
    _corpus("bc2gm", "BioCreative II Gene Mention", "Tanabe, Smith and Wilbur, NLM; public domain", BC2GM),
    _corpus("jnlpba", "JNLPBA 2004", "GENIA Project; GENIA Project License", JNLPBA, TREEBANK_TRAIN),
    _corpus("genia", "GENIA Treebank 1.0 in McClosky's division", "GENIA Project; CC BY 3.0", GENIA),
    _corpus("abstracts", "the training parts of NLM-Gene, GNormPlus and BioRED", "NCBI's annotators", AIONER),
    _corpus("lexicons", "gene and protein names", _LEXICON_TERMS, *LEXICONS, SGD),
    _corpus("unlabelled", "eLife articles and PubMed abstracts", "eLife's authors, CC BY or CC0; NLM", ELIFE, AIONER),
)
CORPORA = {corpus.name: corpus for corpus in _ALL}
