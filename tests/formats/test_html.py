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
    assert page.xpath("//mark/@data-note") == ["<img src=x> 0.50"]


def test_genes_are_counted_by_id(dump):
    documents = [Document("1", "p53 TP53 Myc"), Document("2", "p53")]
    p53 = (("NCBIGene:7157",), "TP53")
    documents[0].layers[FOUND] = Layer(
        [Mention(0, 3, "p53", "gene", 1, *p53), Mention(4, 8, "TP53", "gene", 0.5, *p53), Mention(9, 12, "Myc")]
    )
    documents[1].layers[FOUND] = Layer([Mention(0, 3, "p53", "gene", 0.9, *p53)])
    rows = html.fromstring(dump(documents, "html")).xpath("//aside//tr[td]")
    assert [[cell.text_content() for cell in row] for row in rows] == [
        ["TP53 7157", "3", "2", "0.80"],
        ["Myc", "1", "1", ""],
    ]


def test_the_page_grows_in_step_with_nested_annotations(dump):
    def size(depth):
        document = Document("7", "ab" * depth)
        document.layers[GIVEN] = Layer([document.mention(n, 2 * depth - n) for n in range(depth)])
        page = dump([document], "html")
        assert html.fromstring(page).xpath("string(//article/p)") == document.text
        return len(page)

    assert size(400) < 2.1 * size(200)
