"""The words that play a fixed part in gene names."""

from genepipe.entities.organisms import SPECIES
from genepipe.entities.spelling import Spelling, stand_ins, words

_FILLER = words(
    "protein proteins gene genes the of for and to type isoform subunit homolog homologue ortholog orthologue family "
    "member chain precursor polypeptide molecule mitochondrial antigen"
)
_RESPELLED = stand_ins(
    "tumor=tumour heme=haem hemoglobin=haemoglobin estrogen=oestrogen leukemia=leukaemia signaling=signalling "
    "metalloprotease=metalloproteinase,metallopeptidase "
    # The nomenclature committees' letters, for the Greek names that cannot be told inside a word.
    "h=eta q=theta i=iota m=mu s=sigma"
)
SPELLING = Spelling(
    filler=(*_FILLER, "types", "subunits", "subtype", "isoforms", "isozyme", "with", "in"),
    wrapping=words(
        "human mouse murine rat drosophila zebrafish yeast bovine porcine chicken xenopus mammalian arabidopsis "
        "mrna mrnas cdna transcript transcripts promoter locus allele oncogene oncoprotein proto enzyme lncrna "
        "wild wt mutant mutants mutated recombinant soluble phospho phosphorylated cleaved total anti antibody "
        "antibodies sirna shrna rnai gfp egfp yfp eyfp cfp ecfp rfp mcherry flag ha gst his halo cre creer ko cko fl "
        "flox uas hsa mmu rno"
    ),
    essential=words(
        "receptor receptors ligand ligands inhibitor inhibitors antagonist activator substrate like binding associated "
        "interacting related regulated induced dependent activating converting antisense"
    ),
    shortened=("receptor", "ligand"),
    prefixes=dict.fromkeys(words("p si sh sg c v s pro wt t f e i n"), 0)
    | {prefix: species.taxa[0] for species in SPECIES for prefix in species.prefixes.split()},
    respelled=_RESPELLED
    | stand_ins(
        "tumor=tumours metalloprotease=metalloproteinases protease=proteinase,peptidase synthase=synthetase "
        "sodium=na calcium=ca adenylate=adenylyl guanylate=guanylyl transporter=cotransporter,symporter "
        "exchanger=antiporter sulfate=sulphate fetal=foetal"
    ),
    endings=("1", "a"),
    tight_words=3,
    codes=True,
)
# The keys of an index of version 1 were made with these.
VERSION_1 = SPELLING._replace(filler=_FILLER, respelled=_RESPELLED)
