import gzip
import hashlib
import io
import lzma
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from genepipe.corpora import recipes
from genepipe.corpora.catalog import CORPORA, Corpus, File
from genepipe.corpora.downloads import Download, Downloads
from genepipe.filters.cli import main

CONTENT = {"exact.txt": b"TNF binds\n", "part/changing.txt.gz": b"p53 and MDM2\n"}


def archive(path, members):
    path.parent.mkdir(exist_ok=True)
    with tarfile.open(path, "w:gz") as tar:
        for name, content in members.items():
            member = tarfile.TarInfo(f"repository-abc/{name}")
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))


class Handler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def copyfile(self, source, target):
        self.server.asked.append(self.path)
        target.write(source.read()[: self.server.limit])


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves tmp_path/site on loopback, as the source of a corpus `toy`, which takes the place of all others."""
    monkeypatch.setenv("no_proxy", "*")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "site")) as running:
        running.url, running.asked, running.limit = f"http://127.0.0.1:{running.server_port}", [], None
        running.publish = lambda members: archive(tmp_path / "site/toy.tar.gz", {**CONTENT, **members})
        running.publish({})
        source = Download("toy.tar.gz", f"{running.url}/toy.tar.gz")

        def build(downloads, folder):
            (folder / "part").mkdir()
            for name, content in downloads.members(source, r"(exact\.txt|part/.*)"):
                (folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)

        files = {n: File(len(c), hashlib.sha256(c).hexdigest(), n == "exact.txt") for n, c in CONTENT.items()}
        toy = Corpus("toy", "a toy", "free", (source,), build, files)
        monkeypatch.setattr("genepipe.filters.corpus.CORPORA", {"toy": toy})
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


@pytest.fixture
def corpus(tmp_path, capfd):
    def run(*arguments, into="data"):
        status = main(["corpus", *map(str, arguments), "--dir", str(tmp_path / into)])
        return status, "".join(capfd.readouterr())

    return run


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_corpus_is_fetched_once(server, corpus, tmp_path):
    assert corpus("check")[0] == 1
    assert corpus("fetch") == (0, f"{tmp_path}/data/toy: fetched (free)\n")
    assert listing(tmp_path / "data") == ["toy/exact.txt", "toy/fetched.json", "toy/part/changing.txt.gz"]
    assert "already there" in corpus("fetch", "toy")[1] and server.asked == ["/toy.tar.gz"]
    assert corpus("check") == (0, "toy: sound\n")
    (tmp_path / "data/toy/exact.txt").unlink()
    assert "fetched" in corpus("fetch")[1] and (tmp_path / "data/toy/exact.txt").read_bytes() == CONTENT["exact.txt"]


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (lambda server, file: server.publish({"exact.txt": b"TNF bends\n"}), "wrong checksum"),
        (lambda server, file: server.publish({"part/changing.txt.gz": b"p5"}), "about 13 are expected"),
        (lambda server, file: setattr(server, "limit", 50), "bytes short"),
        (lambda server, file: file.write_bytes(file.read_bytes()[:100]), "cut or damaged"),
        (lambda server, file: file.write_text("<html>Sign in to the network</html>"), "cut or damaged"),
        (lambda server, file: file.unlink(), "toy.tar.gz: File not found"),
    ],
)
def test_a_bad_download_installs_nothing(server, corpus, tmp_path, fault, cause):
    fault(server, tmp_path / "site/toy.tar.gz")
    status, message = corpus("fetch")
    assert status == 1 and cause in message and message.count("\n") == 1
    assert not any((tmp_path / "data").iterdir())


def test_a_source_that_moves_on_is_taken_and_named(server, corpus):
    server.publish({"part/changing.txt.gz": b"p53, p63 and MDM2\n"})
    for action in ("fetch", "fetch", "check"):
        status, message = corpus(action)
        assert status == 0 and "not the same as" in message and "changing.txt.gz" in message


def test_an_edited_file_is_replaced_only_by_force(server, corpus, tmp_path):
    corpus("fetch")
    edited = tmp_path / "data/toy/part/changing.txt.gz"
    edited.write_bytes(mine := gzip.compress(b"my own corrections\n"))
    status, message = corpus("fetch")
    assert status == 1 and "--force" in message and edited.read_bytes() == mine
    assert corpus("check") == (1, "toy: changed part/changing.txt.gz\n")
    assert corpus("fetch", "--force")[0] == corpus("check")[0] == 0


def test_kept_downloads_are_used_again(server, corpus, tmp_path):
    for into in ("one", "other"):
        assert corpus("fetch", "--downloads", tmp_path / "kept", into=into)[0] == 0
    assert server.asked == ["/toy.tar.gz"]


@pytest.mark.parametrize("served", [False, True])
def test_a_fetched_folder_is_a_source_for_others(server, corpus, tmp_path, served):
    server.publish({"part/changing.txt.gz": b"p53, p63 and MDM2\n"})
    corpus("fetch", into="site/mirror")
    mirror = tmp_path / "site/mirror"
    source = f"{server.url}/mirror/" if served else mirror
    (mirror / "toy/LICENSE").write_text("free")
    assert corpus("fetch", "--source", source)[0] == 0 and listing(tmp_path / "data") == listing(mirror)
    (mirror / "toy/part/changing.txt.gz").write_bytes(gzip.compress(b"p53, p63 and"))
    assert "wrong checksum" in corpus("fetch", "--source", source, into="other")[1]
    (mirror / "toy/exact.txt").unlink()
    assert "exact.txt is not there" in corpus("fetch", "--source", source, into="other")[1]


def test_a_newer_receipt_and_an_unknown_name_are_refused(server, corpus, tmp_path):
    corpus("fetch")
    (tmp_path / "data/toy/fetched.json").write_text('{"version": 2}')
    assert "newer" in corpus("check")[1]
    assert corpus("fetch", "toys")[0] == 2


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Runs a real recipe on downloads that are already there, and gives the files that it made."""
    monkeypatch.setattr("genepipe.corpora.downloads.download", lambda url, *rest: pytest.fail(f"asked for {url}"))

    def run(name, downloads):
        folder = tmp_path / name
        folder.mkdir()
        for download, content in downloads.items():
            path = tmp_path / download.name
            archive(path, content) if isinstance(content, dict) else path.write_bytes(content)
        CORPORA[name].build(Downloads(tmp_path), folder)
        assert set(downloads) == set(CORPORA[name].sources)
        assert set(listing(folder)) - set(recipes.NOTICES) == set(CORPORA[name].files)
        return {file: (folder / file).read_bytes() for file in listing(folder)}

    return run


def test_the_bc2gm_recipe(build):
    names = [name for name in CORPORA["bc2gm"].files if "/" in name]
    members = {f"original-data/{name}": name.encode() for name in [*names, "NOTICE"]}
    members |= {f"standoff/{name}": b"" for name in ("devel/P2.txt", "devel/P1.txt", "devel/P1.ann", "train/P3.txt")}
    made = build("bc2gm", {recipes.BC2GM: {**members, "combined-data/train/GENE.eval": b"other"}})
    assert made == {**{name: name.encode() for name in [*names, "NOTICE"]}, "devel.ids": b"P1\nP2\n"}


def test_the_jnlpba_recipe(build):
    members = {
        "original-data/train/Genia4ERtask2.iob2": b"###MEDLINE:91\n\nTNF\tB-protein\n\n###MEDLINE:92\n\nIt\tO\n",
        "original-data/test/Genia4EReval2.iob2": b"###MEDLINE:93\n",
        "conversion/MUID-PMID-map.txt": b"91\t100\n92\t200\n",
    }
    made = build("jnlpba", {recipes.JNLPBA: members, recipes.TREEBANK_TRAIN: b"00000100\n"})
    assert (made["outside-treebank-train.ids"], made["test.iob2"]) == (b"92\n", b"###MEDLINE:93\n")


def test_the_genia_recipe(build):
    xml = (
        b'<Annotation><sentence><cons cat="S"><cons cat="NP" role="SBJ"><tok cat="NN">[Ca2+] i</tok></cons> '
        b'<cons cat="VP"><tok cat="VBD">rose</tok><cons cat="S"><cons cat="NP" null="NONE"></cons></cons></cons>'
        b'<tok cat="PERIOD">.</tok></cons></sentence> other text</Annotation>'
    )
    members = {f"mclosky/{part}.pmids": b"0107\n0107\n" for part in ("train", "dev", "test")}
    made = build("genia", {recipes.GENIA: {**members, "original_data/GENIA_treebank_v1/107.xml": xml}})
    assert made["test.ptb"] == b"(TOP (S (NP (NN -LSB-Ca2+-RSB-i)) (VP (VBD rose)) (. .)))\n" * 2
    assert made["dev.sentences.txt"] == b"[Ca2+] i rose.\n\n" * 2


def test_no_test_abstract_is_fetched_for_training(build):
    kept, tested = b"1|t|TNF\n1|a|It acts.\n1\t0\t3\tTNF\tGene\t7124\n\n", b"2|t|Other\n2|a|Text.\n\n"
    members = {
        f"data/pubtator/{name}.PubTator": kept + tested
        for name in ("NLMgene_Train", "GNormPlus_Train", "BioRED_TrainDev")
    }
    members["data/pubtator/NLMgene_Test.PubTator"] = tested
    assert set(build("abstracts", {recipes.AIONER: members}).values()) == {kept}
    article = (
        b"<article><body><sec><title>Results</title><p>Pum\n binds <italic>nos</italic>.</p></sec></body></article>"
    )
    made = build("unlabelled", {recipes.AIONER: members, recipes.ELIFE: {"elife00001.xml": article}})
    assert lzma.decompress(made["abstracts.tsv.xz"]) == b"1\tTNF It acts.\n"
    assert lzma.decompress(made["elife.txt.xz"]) == b"Pum binds nos.\n"


def test_the_lexicons_recipe(build):
    made = build("lexicons", {**dict.fromkeys(recipes.LEXICONS, gzip.compress(b"TNF\n")), recipes.SGD: b"TNF\n"})
    assert set(map(gzip.decompress, made.values())) == {b"TNF\n"}


def test_the_checksums_are_those_of_the_real_corpora(corpus, shared, tmp_path):
    names = [name for name in CORPORA if name != "unlabelled"]  # it takes seconds to unpack
    status, message = corpus("fetch", *names, "--source", shared / "corpora")
    assert status == 0 and "not the same" not in message
    for name in names:
        assert set(listing(tmp_path / "data" / name)) == {*listing(shared / "corpora" / name), "fetched.json"}
