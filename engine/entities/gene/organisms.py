"""The species that genepipe can tell from a text, and the words that give each away."""

from collections.abc import Iterable
from typing import NamedTuple

from genepipe.errors import UsageError

HUMAN, MOUSE, FLY, ZEBRAFISH = 9606, 10090, 7227, 7955
UNSPECIFIED = 0  # the taxon of genes from a list that names none

SpeciesChoice = str | int | Iterable[str | int] | None


class Species(NamedTuple):
    """Each list of words is split at spaces. A word with a capital matches only in that case."""

    name: str
    latin: str
    taxa: tuple[int, ...]  # the species, and the strains under which NCBI files its genes
    vertebrate: bool
    words: str  # name it outright
    hints: str = ""  # its people, strains and cell lines
    traces: str = ""  # typical of work on it
    prefixes: str = ""  # as the h of hTERT
    topics: str = ""  # more often studied in it than in other species


SPECIES = (
    Species(
        "human", "Homo sapiens", (HUMAN,), True, "human humans sapiens",
        "patient patients women men children volunteers infants proband probands boy girl woman participants "
        "hela hek hek293 hek293t 293t mcf mcf7 hepg2 a549 jurkat k562 hct116 u2os huvec huvecs thp u937 lncap sy5y "
        "caco mda huh7 hacat sw480 du145 u87 rpe1 hesc hescs hipsc hipscs pbmc pbmcs "
        "xenograft xenografts xenografted nude athymic scid",
        "clinical cohort polymorphism polymorphisms families individuals subjects prognosis prognostic biopsies "
        "specimens",
        "h hu rh Hs hs",
        "cancer cancers carcinoma carcinomas adenocarcinoma glioblastoma glioma melanoma leukemia lymphoma myeloma "
        "sarcoma malignant metastasis invasion chemotherapy anticancer antitumor lines sirna shrna knockdown",
    ),
    Species(
        "mouse", "Mus musculus", (MOUSE,), True, "mouse mice murine musculus",
        "c57bl c57bl6 balb 3t3 nih3t3 mef mefs raw264 c2c12 mc3t3 bmdm bmdms mesc mescs min6 b16 4t1 bv2 neuro2a "
        "cre floxed flox littermate littermates splenocytes p19 l929 mle c3h10t1 atdc5",
        "knockout KO cko conditional transgenic null embryonic postnatal",
        "m mu Mm rm",
        "vivo ablation lacking embryo embryos morphogenesis progenitors mesenchyme macrophage macrophages th17 th1 "
        "th2 treg tregs thymocytes spleen microglia osteoblast osteoblasts osteoclast osteoclasts adipocytes "
        "neurons hippocampal axon diet",
    ),
    Species(
        "fly", "Drosophila melanogaster", (FLY,), False, "drosophila melanogaster fly flies",
        "imaginal UAS gal4 bloomington", "larval larvae instar pupal pupae wing", "d Dm dm",
    ),
    Species("zebrafish", "Danio rerio", (ZEBRAFISH,), True, "zebrafish danio rerio", "hpf dpf tricaine ZFIN",
            "morpholino morpholinos morphant morphants fish", "z zf Dr"),
    Species("rat", "Rattus norvegicus", (10116,), True, "rat rats rattus", "wistar sprague pc12 h9c2", "", "r"),
    Species("pig", "Sus scrofa", (9823,), True, "pig pigs porcine swine piglets scrofa"),
    Species("cow", "Bos taurus", (9913,), True, "cow cows bovine cattle taurus"),
    Species("sheep", "Ovis aries", (9940,), True, "sheep ovine ewes lambs"),
    Species("goat", "Capra hircus", (9925,), True, "goats caprine"),
    Species("horse", "Equus caballus", (9796,), True, "horses equine"),
    Species("dog", "Canis lupus familiaris", (9615,), True, "dog dogs canine"),
    Species("cat", "Felis catus", (9685,), True, "cats feline"),
    Species("rabbit", "Oryctolagus cuniculus", (9986,), True, "rabbits", "rabbit"),
    Species("hamster", "Cricetulus griseus", (10029,), True, "hamsters", "hamster"),
    Species("macaque", "Macaca mulatta", (9544,), True, "macaque macaques rhesus monkeys", "monkey"),
    Species("chicken", "Gallus gallus", (9031,), True, "chicken chickens chick chicks gallus", "dt40 avian"),
    Species("frog", "Xenopus", (8355, 8364), True, "xenopus laevis frog frogs", "tadpole tadpoles", "", "x Xl"),
    Species("worm", "Caenorhabditis elegans", (6239,), False, "elegans caenorhabditis worm worms nematode nematodes",
            "dauer hermaphrodite hermaphrodites NGM op50", "", "Ce"),
    Species("yeast", "Saccharomyces cerevisiae", (4932, 559292), False, "yeast yeasts cerevisiae saccharomyces",
            "YPD w303 by4741 s288c", "", "y Sc sc"),
    Species("fission yeast", "Schizosaccharomyces pombe", (4896, 284812), False, "pombe schizosaccharomyces", "", "",
            "Sp"),
    Species("arabidopsis", "Arabidopsis thaliana", (3702,), False, "arabidopsis thaliana",
            "plant plants seedling seedlings", "auxin chloroplast leaves", "At"),
    Species("rice", "Oryza sativa", (4530, 39947), False, "rice oryza", "", "", "Os"),
    Species("maize", "Zea mays", (4577,), False, "maize", "", "", "Zm"),
    Species("e. coli", "Escherichia coli", (562, 511145), False, "", "coli", "bacterial bacteria", "Ec"),
    Species("plasmodium", "Plasmodium falciparum", (5833, 36329), False, "plasmodium falciparum", "", "", "Pf"),
    Species("dictyostelium", "Dictyostelium discoideum", (44689, 352472), False, "dictyostelium"),
    # Organisms that are only ever a reason to give no id.
    Species("", "", (), True, "medaka salmon trout carp axolotl lamprey songbird finch"),
    Species(
        "", "", (), False,
        "tomato tobacco nicotiana wheat barley soybean chlamydomonas candida albicans neurospora aspergillus "
        "cryptococcus toxoplasma trypanosoma brucei leishmania tetrahymena planarian planarians anopheles aedes "
        "bombyx tribolium nematostella ciona subtilis caulobacter",
        "salmonella pseudomonas aureus streptococcus mycobacterium vibrio listeria mosquito mosquitoes",
        "virus viral HIV",
    ),
)  # fmt: skip

# A species' word before one of these describes a reagent: "rabbit anti-GFP", "fetal bovine serum".
REAGENT_WORDS = "anti monoclonal polyclonal igg mab antibod serum two extract secondary xenograft".split()  # noqa: SIM905
NO_REAGENT = "antig"  # an antigen is the species' own
# After one of these, it describes a reagent, another species, or the host of a human tumour.
DISOWNING_WORDS = ("anti", "guinea", "nude", "scid", "xenograft")

BY_TAXON = {taxon: species for species in SPECIES for taxon in species.taxa}
_BY_NAME = {
    name.lower(): species.taxa
    for species in SPECIES
    if species.taxa
    for genus, _, epithet in [species.latin.partition(" ")]
    for name in (species.name, species.latin, f"{genus[0]}. {epithet}", *species.words.split())
}


def parse_species(choice: SpeciesChoice) -> list[tuple[int, ...]]:
    """For each species of a choice such as "mouse,9606", the taxa that it stands for."""
    if choice is None:
        return []
    items = choice.split(",") if isinstance(choice, str) else [choice] if isinstance(choice, int) else choice
    chosen = []
    for item in items:
        name = " ".join(str(item).lower().replace("_", " ").split())
        if name.isdecimal():
            chosen.append(BY_TAXON[int(name)].taxa if int(name) in BY_TAXON else (int(name),))
        elif name in _BY_NAME:
            chosen.append(_BY_NAME[name])
        else:
            raise UsageError(f"unknown species {item!r}; give its NCBI taxon id, or a name such as human, mouse or fly")
    return chosen


def species_name(taxon: int) -> str:
    return BY_TAXON[taxon].name if taxon in BY_TAXON else str(taxon) if taxon else "genes of no stated species"
