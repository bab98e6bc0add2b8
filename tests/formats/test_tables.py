import pytest

from genepipe.errors import DataError

CLEAN = 'PMID,Title,Year,Abstract\n7,On p53,2020,"It binds, and\n""fast"""\n8,No abstract,2021,\n'
EXPECTED = [
    ("7", 'On p53 It binds, and\n"fast"', {"year": "2020", "pmid": "7"}),
    ("8", "No abstract", {"year": "2021", "pmid": "8"}),
]
SEMICOLONS = CLEAN.replace(",", ";").replace("binds;", "binds,")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "\n" + CLEAN.replace("\n8", "\n\n,,,\n8") + ",,,\n",
        "My search, of May\nAbstract\n,,,\n" + CLEAN,
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        CLEAN.replace("PMID,Title,Year,Abstract", '"pmid", TITLE ,YEAR,abstract'),
        CLEAN.replace("\n7,", "\n7.0,"),
        CLEAN.replace("\n8", "\nPMID,Title,Year,Abstract\n8"),
    ],
)
def test_a_table_as_people_save_it(load, content):
    assert [(d.id, d.text, d.meta) for d in load(content, "csv")] == EXPECTED


def test_columns_by_name_or_number(load):
    named = load("Key;Notes;Summary\nk;b;a\n", "csv", id_column="key", text_columns=("SUMMARY", "notes"))
    numbered = load("k;b;a\n", "csv", id_column="1", text_columns=("3", "2"))
    assert [(d.id, d.text) for d in named + numbered] == [("k", "a\nb")] * 2


def test_quotes_from_a_script_swallow_no_rows(load):
    texts = ['"Silent" p53', '"Open p53', "Plain p53", 'Closed p53"', '"Whole" and "more"', '"Never closed']
    content = "".join(f"{n}\t{text}\n" for n, text in enumerate(texts))
    assert [document.text for document in load(content, "tsv")] == texts


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("Key,Summary\n1,a\n", {}, "'Key,Summary'.*--text-column"),
        ("pmid,section,content\n7,title,On p53\n7,abstract,It binds\n", {}, "'pmid,section,content'.*--text-column"),
        ("key,part,words\na,Title,On p53\nb,Title,On Myc\n", {}, "'key,part,words'.*--text-column"),
        ('pmid,words\n7,"On p53\nAbstract\nIt binds"\n', {}, "'pmid,words'.*--text-column"),
        ("7,title,On p53\n8,title,On Myc\n", {}, "'7,title,On p53'.*--text-column"),
        (CLEAN, {"id_column": "key"}, "no header names 'key'"),
        ("id,text\n1,a\n2,b, c\n", {}, "line 3: 3 cells"),
        ("id,title,text\n1,a,b\n2,b", {}, "line 3: 2 cells"),
        ('id,text\n1,"a\n2,b\n', {}, "line 2: a quoted cell is cut"),
        ("id,text,Text\n1,a,b\n", {}, "two columns"),
        ("id\tstart\tend\ttext\n1\t0\t1\ta\n", {}, "table of mentions"),
    ],
)
def test_a_doubtful_table_is_refused(load, content, options, message):
    with pytest.raises(DataError, match=message):
        load(content, "csv", **options)
