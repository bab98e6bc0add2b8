"""Packages from PMC."""

import gzip
import io
import tarfile

import pytest
from support import output

from genepipe import formats
from genepipe.errors import DataError


def article(text):
    return f"<article><body><p>{text}</p></body></article>"


FILES = {
    "PMC1/figure.jpg": "\0\0\0",
    "PMC1/model.xml": "<sbml><model/></sbml>",
    "PMC1/notes.txt": "A supplement",
    "PMC1/._a.nxml": "\0\0\0",
    "PMC1/a.nxml": article("On p53"),
    "PMC2.xml": article("On BRCA1"),
}


def package(files=FILES):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


@pytest.mark.parametrize("name", ["p.tar.gz", "p.tgz", "download"])
@pytest.mark.parametrize("format", [None, "jats", "tar"])
def test_only_the_articles_are_read(tmp_path, name, format):
    path = tmp_path / name
    path.write_bytes(gzip.compress(package()))
    assert [(d.id, d.text) for d in formats.read(path, format)] == [
        (f"{path}/PMC1/a.nxml", "On p53"),
        (f"{path}/PMC2.xml", "On BRCA1"),
    ]


def test_text_files_are_read_on_request(load):
    assert [document.text for document in load(package(), "text")] == ["A supplement"]
    with pytest.raises(DataError, match=r"no file in this tar archive .*--from"):
        load(package({"a.txt": "p53"}))


def test_a_cut_or_damaged_package_is_refused(load):
    whole = package()
    for damaged in (*(whole[:size] for size in range(512, 6145, 256)), whole[:5120] + b"?" + whole[5121:]):
        with pytest.raises(DataError, match="cut or"):
            load(damaged)


def test_a_fault_names_the_member(load):
    with pytest.raises(DataError, match=r"input/a\.nxml, line 1"):
        load(package({"a.nxml": article("a < b")}))


def test_a_package_in_a_pipe_and_in_a_batch(tmp_path):
    packed = gzip.compress(package())
    assert output("convert", "--to", "tokens", stdin=packed) == b"On p53\nOn BRCA1\n"
    (tmp_path / "p.tar.gz").write_bytes(packed)
    output("batch", "p.tar.gz", "--out-dir", "out", "--to", "tsv", cwd=tmp_path)
    assert "\tBRCA1\t" in (tmp_path / "out/p.tsv").read_text()
