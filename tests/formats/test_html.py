from lxml import html

from genepipe.core import FOUND, GIVEN, Document, Layer, Mention


def test_text_stays_text_and_the_page_needs_nothing_else(dump):
    text = '<script>alert(1)</script> "p53" & <img src=x>'
    document = Document("<b>7", text)
    document.layers[GIVEN] = Layer([document.mention(20, 29, '"><img src=x>')])
    document.layers[FOUND] = Layer([Mention(27, 30, "p53", "gene", 0.5, ('NCBIGene:"><img>',), "<img src=x>")])
    page = html.fromstring(dump([document], "html"))
    assert not page.xpath("//script | //img | //b | //link | //*[@src]")
    assert page.xpath("string(//article/p)") == text
    assert "".join(page.xpath("//article//mark[contains(@class, 'low')]/text()")) == "p53"
    assert page.xpath("//mark/@data-note") == ["<img src=x>"]


def test_genes_are_counted_by_id(dump):
    documents = [Document("1", "p53 TP53 Myc"), Document("2", "p53")]
    p53 = (("NCBIGene:7157",), "TP53")
    documents[0].layers[FOUND] = Layer(
        [Mention(0, 3, "p53", "gene", 1, *p53), Mention(4, 8, "TP53", "gene", 0.5, *p53), Mention(9, 12, "Myc")]
    )
    documents[1].layers[FOUND] = Layer([Mention(0, 3, "p53", "gene", 0.9, *p53)])
    rows = html.fromstring(dump(documents, "html")).xpath("//aside//tr[td]")
    assert [[cell.text_content().strip() for cell in row] for row in rows] == [
        ["TP53 7157", "3", "2"],
        ["Myc", "1", "1"],
    ]


def test_the_page_grows_in_step_with_nested_annotations(dump):
    def size(depth):
        document = Document("7", "ab" * depth)
        document.layers[GIVEN] = Layer([document.mention(n, 2 * depth - n) for n in range(depth)])
        page = dump([document], "html")
        assert html.fromstring(page).xpath("string(//article/p)") == document.text
        return len(page)

    assert size(400) < 2.1 * size(200)


def test_each_type_has_a_switch_and_its_own_class(dump):
    document = Document("7", "p53 flu T cell")
    own = 'cell"} </style>'
    document.layers[FOUND] = Layer(
        [document.mention(0, 3), document.mention(4, 7, "Disease"), document.mention(8, 14, own)]
    )
    page = html.fromstring(dump([document], "html"))
    labels = [label.text_content().strip() for label in page.xpath("//label")]
    assert labels == ["Gene 1", "Disease 1", f"{own} 1", "Symbols"]
    assert page.xpath("//article//mark/@class") == page.xpath("//label/input/@id")[:3]


def test_a_table_stays_a_table(load, dump):
    rows = (
        '<tr><td rowspan="3"/><th colspan="2">a</th></tr><tr><td/></tr><tr><td rowspan="2"><p>b</p><p>c</p></td></tr>'
    )
    documents = load(f"<article><body><table>{rows}<tr><td/><td>d</td></tr></table><p>e</p></body></article>", "jats")
    page = html.fromstring(dump(documents, "html"))
    cells = [[(c.tag, c.text_content().split(), *c.items()) for c in row] for row in page.xpath("//article//tr")]
    assert cells == [
        [("td", []), ("th", ["a"], ("colspan", "2"))],
        [],
        [("td", []), ("td", ["b", "c"], ("rowspan", "2"))],
        [("td", []), ("td", ["d"])],
    ]
    assert page.xpath("//article/p/text()") == ["e"]


def test_a_paper_is_linked_and_a_line_is_not(dump):
    documents = [
        Document("7", "", meta={"pmid": "7", "retracted": True}),
        Document("8", ""),
        Document('10.1234/"a', ""),
    ]
    page = html.fromstring(dump(documents, "html"))
    assert page.xpath("//h2/a/@href") == ["https://pubmed.ncbi.nlm.nih.gov/7/", "https://doi.org/10.1234/%22a"]
    assert page.xpath("//h2/strong/text()") == ["Retracted"]
