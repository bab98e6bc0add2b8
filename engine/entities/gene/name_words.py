"""The words that play a fixed part in gene names. An index's keys depend on FILLER, GREEK, NUMERALS, RESPELLED."""

from genepipe.core.text.normalize import GREEK_NAMES


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# Left out when full names are compared, and cut from the ends of symbols.
FILLER = _words(
    "protein proteins gene genes the of for and to type isoform subunit homolog homologue ortholog orthologue family "
    "member chain precursor polypeptide molecule mitochondrial antigen"
)
# Cut from either end of a mention.
WRAPPING = _words(
    "human mouse murine rat drosophila zebrafish yeast bovine porcine chicken xenopus mammalian "
    "mrna mrnas cdna transcript transcripts promoter locus allele oncogene oncoprotein proto enzyme "
    "wild wt mutant mutants mutated recombinant soluble phospho phosphorylated cleaved total anti antibody antibodies "
    "sirna shrna rnai gfp egfp yfp cfp rfp mcherry flag ha gst his cre creer ko cko fl flox gal4 uas hsa mmu 5p 3p"
)
# Never cut: the TNF receptor is not TNF.
ESSENTIAL = _words(
    "receptor receptors ligand ligands inhibitor inhibitors antagonist activator substrate like binding associated "
    "interacting related regulated induced dependent activating converting"
)
NUMERALS = {
    numeral: str(value)
    for value, numeral in enumerate(_words("i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii"), 1)
}
RESPELLED = {
    **{"tumour": "tumor", "haem": "heme", "haemoglobin": "hemoglobin", "oestrogen": "estrogen"},
    **{"leukaemia": "leukemia", "signalling": "signaling", "metalloproteinase": "metalloprotease"},
    **{"metallopeptidase": "metalloprotease"},
    # The nomenclature committees' letters, for the Greek names that cannot be told inside a word.
    **{"eta": "h", "theta": "q", "iota": "i", "mu": "m", "sigma": "s"},
}

SUBUNIT_LETTERS = GREEK_NAMES[:6]  # alpha to zeta
# Those that can be told inside a word, as in TNFalpha and IkappaB. Each has an initial of its own.
GREEK = (*SUBUNIT_LETTERS, "kappa", "lambda")
SHORTENED = ("receptor", "ligand")  # a symbol has only their first letter: the IL-7 receptor is IL7R
OWN_PREFIX = "m"  # looks like a species' prefix, but is part of a name that matches with it: mTOR
