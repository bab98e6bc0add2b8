import pytest

from genepipe import formats
from genepipe.formats.brat import FolderWriter


@pytest.fixture(scope="session")
def load():
    """The documents in some text or bytes."""

    def documents(content, format=None, name="input", default="text", **options):
        data = content.encode() if isinstance(content, str) else content
        source = formats.Source.of(data, name, formats.ReadOptions(**options))
        return list(formats.reader(format or formats.format_of(source, default))(source))

    return documents


@pytest.fixture(scope="session")
def dump():
    return lambda documents, format: formats.writer(format).dumps(documents)


@pytest.fixture(scope="session")
def through(load, dump, tmp_path_factory):
    """Documents, once they have been written in a format and read again."""

    def again(documents, format):
        if format != "brat":
            return load(dump(documents, format), format, verbatim=True)
        folder = tmp_path_factory.mktemp("brat")
        FolderWriter(folder).render(documents)
        return list(formats.read(folder))

    return again
