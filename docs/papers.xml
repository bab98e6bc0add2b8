<?xml version="1.0" encoding="UTF-8"?>
<!-- Made-up records, for the examples of the manual. -->
<PubmedArticleSet>
<PubmedArticle><MedlineCitation><PMID>1</PMID><Article>
  <Journal><JournalIssue><PubDate><Year>2019</Year></PubDate></JournalIssue><Title>Examples</Title></Journal>
  <ArticleTitle>MDM2 keeps p53 low in human cells.</ArticleTitle>
  <Abstract><AbstractText>DNA damage activates ATM. TP53 then induces CDKN1A.</AbstractText></Abstract>
</Article></MedlineCitation></PubmedArticle>
<PubmedArticle><MedlineCitation><PMID>2</PMID><Article>
  <Journal><JournalIssue><PubDate><Year>2021</Year></PubDate></JournalIssue><Title>Examples</Title></Journal>
  <ArticleTitle>Nutlin-3 frees p53 from MDM2 in patients with sarcoma.</ArticleTitle>
  <Abstract><AbstractText>Resistant tumours had lost CDKN1A.</AbstractText></Abstract>
</Article></MedlineCitation></PubmedArticle>
<PubmedArticle><MedlineCitation><PMID>3</PMID><Article>
  <Journal><JournalIssue><PubDate><Year>2021</Year></PubDate></JournalIssue><Title>Examples</Title></Journal>
  <ArticleTitle>BRCA1 and BRCA2 in women with breast cancer.</ArticleTitle>
  <Abstract><AbstractText>Few carriers also had a TP53 mutation.</AbstractText></Abstract>
</Article></MedlineCitation></PubmedArticle>
<PubmedArticle><MedlineCitation><PMID>4</PMID><Article>
  <Journal><JournalIssue><PubDate><Year>2023</Year></PubDate></JournalIssue><Title>Examples</Title></Journal>
  <ArticleTitle>Loss of Trp53 causes lymphoma in mice.</ArticleTitle>
  <Abstract><AbstractText>The mouse tumours expressed Myc.</AbstractText></Abstract>
</Article></MedlineCitation></PubmedArticle>
</PubmedArticleSet>
