"""PubMed and JATS."""

import random

import pytest

from genepipe import formats
from genepipe.errors import DataError
from genepipe.formats.citation import FIELDS, field
from genepipe.formats.grid import Cell
from genepipe.formats.jsonl import plain, record_of

DOCTYPE = '<?xml version="1.0"?>\n<!DOCTYPE PubmedArticleSet SYSTEM "pubmed.dtd">\n'


def citation(article, after=""):
    inside = f"<PMID>7</PMID><Article>{article}</Article>{after}"
    return f"<PubmedArticle><MedlineCitation>{inside}</MedlineCitation></PubmedArticle>\n"


def pubmed(*records, doctype=DOCTYPE):
    return f"{doctype}<PubmedArticleSet>\n{''.join(records)}</PubmedArticleSet>\n"


def parts(document):
    return [(section.name, document.text[section.start : section.end]) for section in document.sections]


def test_a_structured_abstract(load):
    article = (
        "<ArticleTitle><i>TP53</i> and Ca<sup>2+</sup>\n   in &alpha; cells.</ArticleTitle><Abstract>"
        '<AbstractText Label="AIM">One <m:math xmlns:m="m">\n <m:mi>V</m:mi>\n <m:mn>2</m:mn></m:math>.</AbstractText>'
        '<AbstractText/><AbstractText Label="END">Two.</AbstractText>'
        "<CopyrightInformation>Ours.</CopyrightInformation></Abstract><VernacularTitle>Titel</VernacularTitle>"
    )
    after = (
        '<OtherAbstract Language="ger"><AbstractText>Eins.</AbstractText></OtherAbstract>'
        "<CommentsCorrectionsList><CommentsCorrections><PMID>9</PMID></CommentsCorrections></CommentsCorrectionsList>"
    )
    [document] = load(pubmed(citation(article, after)), "pubmed")
    assert (document.id, document.text) == ("7", "TP53 and Ca2+ in α cells. One V2. Two.")
    assert [section.meta.get("label") for section in document.sections] == [None, "AIM", "END"]
    assert document.meta == {"pmid": "7", "vernacular_title": "Titel"}


PUBLICATION = {
    "pmid": "7",
    "year": 1998,
    "journal": "Genes & cells",
    "doi": "10.1/a",
    "pmcid": "PMC3",
    "mesh": ["Genes, p53", "Mice"],
    "publication_types": ["Journal Article", "Retracted Publication"],
    "retracted": True,
}


@pytest.fixture
def described(load):
    article = (
        "<Journal><JournalIssue><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate></JournalIssue>"
        "<Title>Genes &amp; cells</Title></Journal><ArticleTitle>On p53</ArticleTitle><PublicationTypeList>"
        "<PublicationType>Journal Article</PublicationType><PublicationType>Retracted Publication</PublicationType>"
        "</PublicationTypeList>"
    )
    headings = (
        "<MeshHeadingList><MeshHeading><DescriptorName>Genes, p53</DescriptorName><QualifierName>genetics"
        "</QualifierName></MeshHeading><MeshHeading><DescriptorName>Mice</DescriptorName></MeshHeading></MeshHeadingList>"
    )
    data = (
        '<PubmedData><ArticleIdList><ArticleId IdType="doi">10.1/a</ArticleId><ArticleId IdType="pmc">PMC3</ArticleId>'
        '</ArticleIdList><ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.1/cited</ArticleId>'
        "</ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle>"
    )
    return load(pubmed(citation(article, headings).replace("</PubmedArticle>", data)), "pubmed")


def test_a_citation_describes_its_publication(described):
    assert described[0].meta == PUBLICATION


@pytest.mark.parametrize("format", ["jsonl", "msgpack", "conll", "bioc-xml", "bioc-json", "brat"])
def test_the_publication_is_passed_on(described, through, format):
    [back] = through(described, format)
    assert {name: field(back, name) for name in FIELDS} == PUBLICATION
    assert not format.startswith("bioc") or back.meta["year"] == "1998"


@pytest.mark.parametrize(("kind", "retracted"), [("RetractionIn", True), ("RetractionOf", None), ("ErratumIn", None)])
def test_a_retracted_paper_is_told_from_the_notice(load, kind, retracted):
    dois = '<ELocationID EIdType="doi" ValidYN="N">10.1/no</ELocationID><ELocationID EIdType="doi">10.1/a</ELocationID>'
    notes = f'<CommentsCorrectionsList><CommentsCorrections RefType="{kind}"/></CommentsCorrectionsList>'
    [document] = load(pubmed(citation(dois, notes)), "pubmed")
    assert (document.meta.get("retracted"), document.meta["doi"]) == (retracted, "10.1/a")


def test_an_article_describes_its_publication(load):
    content = """<article article-type="review-article"><front><journal-meta><journal-title-group>
      <journal-title>Genes</journal-title></journal-title-group></journal-meta><article-meta>
      <pub-date pub-type="nihms-submitted"><year>2001</year></pub-date><pub-date><year>2003</year></pub-date>
      <pub-date pub-type="epub"><year>2002</year></pub-date><related-article related-article-type="retraction-forward"/>
      </article-meta></front></article>"""
    expected = {"year": 2002, "journal": "Genes", "publication_types": ["review-article"], "retracted": True}
    assert load(content, "jats")[0].meta == expected


def test_cells_know_their_places(load):
    rows = '<thead><tr><td rowspan="2"/><td colspan="2">a</td></tr></thead><tr><td/><td><p>b</p><p>c</p></td></tr>'
    [document] = load(
        f"<article><body><table>{rows}</table><table><tr><th>d</th></tr></table></body></article>", "jats"
    )
    assert [Cell.of(section.meta) for section in document.sections] == [
        Cell(1, 1, 2, colspan=2, header=True),
        *[Cell(1, 2, 3)] * 2,
        Cell(2, 1, 1, header=True),
    ]


def test_books_deletions_and_citations_that_lack_a_part(load, dump):
    other = "<OtherAbstract><AbstractText>Other.</AbstractText></OtherAbstract>"
    content = pubmed(
        citation("<ArticleTitle/><VernacularTitle>Titel</VernacularTitle>"),
        citation("<ArticleTitle/>", other),
        "<PubmedBookArticle><BookDocument><PMID>8</PMID><Book><BookTitle>Genes</BookTitle></Book>"
        "<Abstract><AbstractText>All.</AbstractText></Abstract></BookDocument></PubmedBookArticle>",
        '<DeleteCitation><PMID Version="1">5</PMID><PMID Version="2">6</PMID></DeleteCitation>',
    )
    documents = load(content, "pubmed")
    assert [(d.id, d.text, d.meta) for d in documents] == [
        ("7", "Titel", {"pmid": "7"}),
        ("7", " Other.", {"pmid": "7"}),
        ("8", "Genes All.", {"pmid": "8"}),
        ("5", "", {"deleted": True}),
        ("6.2", "", {"deleted": True, "version": "2"}),
    ]
    assert dump(documents[1:2], "pubtator") == b"7|t|\n7|a|Other.\n\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pubmed(citation(""), citation(""))[:-40], "line 5: the XML is cut or malformed at column"),
        (pubmed(citation(""))[:-20], "line [45]: the XML is cut"),
        (pubmed(citation(""), citation("<ArticleTitle>a < b</ArticleTitle>")), "line 5: .* malformed"),
        (pubmed(citation("<ArticleTitle>&nbsp;</ArticleTitle>"), citation(""), doctype=""), "line 2: .*nbsp"),
        (pubmed(citation("")) * 2, "line 6: .* malformed"),
        (pubmed(citation("").replace("<PMID>7</PMID>", "")), "line 4: a citation without a PMID"),
        (pubmed(citation(f"<ArticleTitle>{'<i>' * 300}{'</i>' * 300}</ArticleTitle>")), "line 4: .*limit"),
        ("<eSearchResult><Count>0</Count></eSearchResult>", "root element is not <PubmedArticleSet>.*--from"),
        (pubmed("<ERROR>Timed out</ERROR>"), "request that failed .'Timed out'"),
        (f"<other>{citation('')}</other>", "root element is not"),
        (DOCTYPE, "the XML is cut"),
    ],
)
def test_bad_xml_is_refused_by_place(load, content, message):
    with pytest.raises(DataError, match=message):
        load(content, "pubmed")


def test_blank_lines_may_precede_the_declaration(load):
    assert len(load("\ufeff\r\n\r\n" + pubmed(citation("")), "pubmed")) == 1


def test_no_dtd_or_entity_is_loaded(load, tmp_path):
    (tmp_path / "private").write_text("private")
    (tmp_path / "a.dtd").write_text('<!ENTITY x "private">')
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    for doctype in (
        f'<!DOCTYPE PubmedArticleSet [<!ENTITY x SYSTEM "{tmp_path}/private">]>',
        f'<!DOCTYPE PubmedArticleSet SYSTEM "{tmp_path}/a.dtd">',
        f'<!DOCTYPE PubmedArticleSet [<!ENTITY e0 "ha">{laughs}<!ENTITY x "&e9;">]>',
    ):
        with pytest.raises(DataError, match="entity"):
            load(pubmed(citation("<ArticleTitle>&x;</ArticleTitle>"), doctype=doctype), "pubmed")


def test_jats_blocks_stay_apart_and_sentences_whole(load):
    content = """<article xmlns:mml="m"><front><article-meta>
      <article-id pub-id-type="pmid">7</article-id><article-id pub-id-type="pmc">12</article-id>
      <title-group><article-title>On <italic>p53</italic></article-title></title-group>
      <contrib-group><contrib><name>Myc</name></contrib></contrib-group>
      <abstract><object-id>1</object-id><p>Short.</p></abstract></article-meta></front>
      <body><sec><title>Results</title><p>It binds<fig><label>Fig 1</label><caption><p>A blot.</p></caption></fig>MDM2
      in: <list><list-item><p>mice</p></list-item><list-item><p>men</p></list-item></list> at <inline-formula>
      <alternatives><tex-math>x</tex-math><mml:math><mml:mi>K</mml:mi></mml:math></alternatives></inline-formula></p>
      <table-wrap><table><tbody><tr><td>TNF</td><td>IL6<break/>IL8</td></tr></tbody></table></table-wrap></sec></body>
      <back><ref-list><ref><article-title>Cited</article-title></ref></ref-list></back></article>"""
    first, second = load(f"<pmc-articleset>{content}{content}</pmc-articleset>", "jats")
    assert (first.id, first.meta, first.text) == ("PMC12", {"pmcid": "PMC12", "pmid": "7"}, second.text)
    assert parts(first) == [
        ("title", "On p53"),
        ("abstract", "Short."),
        ("heading", "Results"),
        *(("paragraph", text) for text in ("It binds MDM2 in:", "mice", "men", "at K")),
        ("label", "Fig 1"),
        ("caption", "A blot."),
        ("table_cell", "TNF"),
        ("table_cell", "IL6 IL8"),
    ]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('p53<sup><xref ref-type="bibr">12</xref>,<xref>13</xref></sup> binds', "p53 [12,13] binds"),
        ("<italic>p53</italic><xref><sup>12</sup></xref>binds", "p53 [12] binds"),
        ("p53<sup>12–14</sup>.", "p53 [12–14]."),
        ("<italic>Jabba</italic><sup><italic>zl01</italic></sup>", "Jabba zl01"),
        ("IL-2<sup>3</sup>", "IL-2 [3]"),
        ("(<xref>Fig. 1</xref>)", "(Fig. 1)"),
        ("p27<sup>Kip1</sup>, Ca<sup>2+</sup>, 3 cm<sup>2</sup>, <sup>32</sup>P", "p27Kip1, Ca2+, 3 cm2, 32P"),
        ('Notch<xref ref-type="bibr">2</xref> or Wnt <xref><sup>3</sup></xref>', "Notch [2] or Wnt [3]"),
        ('Figure <xref ref-type="fig">2</xref> [<xref ref-type="bibr">3</xref>]', "Figure 2 [3]"),
        (
            "p53<sup>[<xref>1</xref> <xref>2</xref>]</sup>, C3<sup>4 </sup>and Rb.<sup>5</sup>",
            "p53 [1 2], C3 [4] and Rb. [5]",
        ),
        ("PPAR<sup>a</sup>, BRCA1<sup>b,c</sup>, TNF<sup>*</sup>", "PPAR [a], BRCA1 [b,c], TNF*"),
        ("BRAF<sup>V600E</sup>, p53<sup>R172H</sup>, p53<sup>null</sup>", "BRAF V600E, p53 R172H, p53 null"),
        ("<italic>Rb</italic><sup>fl/fl</sup>Apc<sup>Min/+</sup> Myc<sup>−/−</sup>", "Rb fl/fl Apc Min/+ Myc−/−"),
        ("CD4<sup>+</sup>CD44<sup>high</sup> H-2K<sup>b</sup> Ser<sup>473</sup>", "CD4+CD44 high H-2Kb Ser473"),
        ("2x10<sup>−5</sup> 10<sup>th</sup> <math><msup><mn>10</mn><mn>3</mn></msup></math>", "2x10^−5 10th 10^3"),
        ("10<sup>5</sup> 2<sup>nd</sup> R<sup>2</sup> m<sup>6</sup>A H<sub>2</sub>O", "10^5 2nd R2 m6A H2O"),
        (
            "<math><msup><mi>KRAS</mi> <mi>G12D</mi></msup><mo>,</mo><msup><mi>K</mi><mn>2</mn></msup></math>",
            "KRAS G12D,K2",
        ),
        (r"IL-1<inline-formula><tex-math>$\alpha$</tex-math></inline-formula> binds", "IL-1α binds"),
        (r"<tex-math>\usepackage{a}\begin{document}$$\text{NF-}\upkappa {\rm B}$$\end{document}</tex-math>", "NF-κB"),
        (r"<tex-math>\Delta\upsilon\varphi\mathit{Kras}^{G12D}</tex-math>", "ΔυφKras G12D"),
        (r"a <tex-math>\frac{1}{2}</tex-math> b", "a b"),
        (r"<inline-formula><tex-math>\beta</tex-math><math><mi>β</mi></math></inline-formula>", "β"),
        (r"<alternatives><inline-graphic/> <tex-math>\beta</tex-math></alternatives>", "β"),
        ("&agr;&kgr;&Dgr;&EEgr;&sfgr;&sgr;&khgr;&OHgr; &eeacgr;&idiagr;&Udigr; &b.beta;", "ακΔΗςσχΩ ήΐΫ β"),
    ],
)
def test_inline_markup_changes_no_name(load, markup, text):
    assert load(f"{DOCTYPE}<article><body><p>{markup}</p></body></article>", "jats")[0].text == text
    assert load(pubmed(citation(f"<ArticleTitle>{markup}</ArticleTitle>")), "pubmed")[0].text == text


ARTICLE = "<article><body><p>On p53</p></body></article>"


@pytest.mark.parametrize(
    "content",
    [
        f"<articles>{ARTICLE * 2}</articles>",
        f'<pmc-articleset><error id="1">Not available</error>{ARTICLE * 2}</pmc-articleset>',
        f"<OAI-PMH><List>{f'<record><header/><metadata>{ARTICLE}</metadata></record>' * 2}</List></OAI-PMH>",
    ],
)
def test_sets_of_articles(load, content):
    assert [document.text for document in load(content, name="set.xml")] == ["On p53"] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<OAI-PMH xmlns="o"><request/><error code="badVerb">What?</error></OAI-PMH>', "'badVerb What\\?'"),
        ('<pmc-articleset><Reply Id="1" error="Not there"/></pmc-articleset>', "'Not there'"),
        ("<OAI-PMH><GetRecord><record><dc/></record></GetRecord></OAI-PMH>", "holds no <article>"),
    ],
)
def test_a_reply_without_articles_is_refused(load, content, message):
    with pytest.raises(DataError, match=message):
        load(content, name="reply.xml")


def test_a_set_of_books(load):
    book = "<BookDocument><PMID>3</PMID><ArticleTitle>On p53</ArticleTitle></BookDocument>"
    content = f"<BookDocumentSet>{book}<DeleteDocument><PMID>4</PMID></DeleteDocument></BookDocumentSet>"
    assert [(d.id, d.text, d.meta) for d in load(content, name="books.xml")] == [
        ("3", "On p53", {"pmid": "3"}),
        ("4", "", {"deleted": True}),
    ]


def test_versions_have_their_own_ids_and_a_placeholder_hides_no_title(load):
    placeholder = "<ArticleTitle>[Not Available].</ArticleTitle>"
    second = citation(f"{placeholder}<VernacularTitle>Titel</VernacularTitle>").replace("<PMID>", '<PMID Version="2">')
    documents = load(pubmed(citation(placeholder), second), "pubmed")
    assert [(d.id, d.text) for d in documents] == [("7", "[Not Available]."), ("7.2", "Titel")]


@pytest.mark.parametrize("format", ["jsonl", "bioc-xml", "bioc-json", "brat"])
def test_real_samples_keep_their_text_and_sections(shared, through, format):
    for path in sorted((shared / "samples").glob("*[ln]")):
        documents = {document.id: document for document in formats.read(path)}
        assert documents
        back = {document.id: document for document in through(list(documents.values()), format)}
        assert {name: (d.text, parts(d)) for name, d in back.items()} == {
            name: (d.text, parts(d)) for name, d in documents.items()
        }


def both_ways(load, content, format):
    """Read with the short cuts on its bytes, and from the whole tree, which an explicit encoding asks for."""
    outcomes = []
    for options in ({}, {"encoding": "utf-8"}):
        try:
            outcomes.append([plain(record_of(document)) for document in load(content, format, **options)])
        except DataError as error:
            outcomes.append(str(error).partition(":")[0])
    return outcomes


INLINE = [
    *("p53", "10", " ", " ", "\n", "(", ")", "[", "]", ",", ".", "é", "&amp;", "&alpha;", "<break/>", "<!-- <sup> -->"),
    *("<italic>Rb</italic>", "<sub>2</sub>", "<sup>3</sup>", "<bold><italic>a</italic></bold>", "<sc\n>x</sc>"),
    *('<xref ref-type="bibr">12</xref>', '<xref ref-type="bibr">Li, 2001</xref>', '<xref ref-type="fn">a</xref>'),
    *("<sup>[<xref>1</xref>]</sup>", "<![CDATA[<italic>b</italic><ref-list>x</ref-list>]]>", "<xref>&#49;</xref>"),
]


@pytest.mark.parametrize("seed", range(3))
def test_thinned_jats_reads_as_its_whole_tree(load, seed):
    chance = random.Random(seed)
    pieces = [*INLINE, "<object-id>\n7</object-id>", "<ref-list><ref-list/><p>no</p>\n</ref-list>"]
    body = "".join(f"<p>{''.join(chance.choices(pieces, k=8))}</p>" for _ in range(1000))
    for ending in ("", "<p><italic>a</bold></p>", "<!-- </article> --><p>b</p>"):
        quick, plain = both_ways(load, f"{DOCTYPE}<article><body>{body}{ending}</body></article>", "jats")
        assert quick == plain and isinstance(quick, str) == ("bold" in ending)


@pytest.mark.parametrize("seed", range(3))
def test_scanned_pubmed_reads_as_its_whole_tree(load, seed):
    chance = random.Random(seed)
    labels = ["", ' Label="AIM"', " Label='A'", ' Label="A &amp; B"', ' Other="a>b" Label=""']

    def text():
        return "".join(chance.choices(INLINE, k=chance.randrange(4)))

    def record():
        abstract = f"<Abstract><AbstractText{chance.choice(labels)}>{text()}</AbstractText><AbstractText/></Abstract>"
        other = f"<OtherAbstract><AbstractText>{text()}</AbstractText></OtherAbstract>" * (chance.random() < 0.1)
        whole = citation(f"<ArticleTitle>{text()}</ArticleTitle>{abstract}", other)
        return whole if "--" in whole or chance.random() < 0.9 else f"<!-- {whole} -->"

    records = [record() for _ in range(1000)]
    for ending in ("", citation("<ArticleTitle>a</Title>"), citation("<ArticleTitle>&nope;</ArticleTitle>")):
        quick, plain = both_ways(load, pubmed(*records, ending), "pubmed")
        assert quick == plain and isinstance(quick, str) == bool(ending)
