"""The organisms that users can name, and what the taxonomy does not say about how authors speak of them."""

from collections.abc import Iterable
from typing import NamedTuple

from genepipe.errors import UsageError

HUMAN, MOUSE, RAT, ZEBRAFISH, VIRUSES = 9606, 10090, 10116, 7955, 10239
UNSPECIFIED = 0  # the taxon of genes from a list that names none

SpeciesChoice = str | int | Iterable[str | int] | None


class Species(NamedTuple):
    """Each list of words is split at spaces, and `_` is a space."""

    name: str
    latin: str
    taxa: tuple[int, ...]  # the species, and the strains under which NCBI files its genes
    vertebrate: bool
    words: str = ""  # name it outright
    hints: str = ""  # its people, strains and methods
    prefixes: str = ""  # as the h of hTERT


SPECIES = (
    Species(
        "human", "Homo sapiens", (HUMAN,), True, "human humans sapiens",
        "patient patients women men children volunteers infants proband probands boy girl woman participants "
        "HUVEC HUVECs hESC hESCs hiPSC hiPSCs PBMC PBMCs xenograft xenografts xenografted nude_mice nude_mouse "
        "athymic_mice SCID_mice mouse_xenograft mouse_xenografts xenograft_mouse xenograft_mice",
        "h hu rh hs",
    ),
    Species(
        "mouse", "Mus musculus", (MOUSE,), True, "mouse mice murine musculus",
        "C57BL C57Bl C57BL6 BALB Balb MEF MEFs BMDM BMDMs mESC mESCs Cre floxed flox littermate littermates",
        "m mu mm rm",
    ),
    Species("rat", "Rattus norvegicus", (RAT,), True, "rat rats rattus", "Wistar Sprague", "r"),
    Species("fly", "Drosophila melanogaster", (7227,), False, "drosophila melanogaster fly flies",
            "imaginal Bloomington", "d dm"),
    Species("zebrafish", "Danio rerio", (ZEBRAFISH,), True, "zebrafish danio rerio", "hpf dpf ZFIN", "z zf dr"),
    Species("worm", "Caenorhabditis elegans", (6239,), False, "elegans caenorhabditis worm worms nematode nematodes",
            "dauer NGM OP50", "ce"),
    Species("yeast", "Saccharomyces cerevisiae", (4932, 559292), False,
            "yeast yeasts cerevisiae saccharomyces budding_yeast", "YPD W303 BY4741 S288C", "y sc"),
    Species("fission yeast", "Schizosaccharomyces pombe", (4896, 284812), False,
            "pombe schizosaccharomyces fission_yeast", "", "sp"),
    Species("arabidopsis", "Arabidopsis thaliana", (3702,), False, "arabidopsis thaliana",
            "plant plants seedling seedlings", "at"),
    Species("e. coli", "Escherichia coli", (562, 511145), False, "", "bacterial bacteria", "ec"),
    Species("frog", "Xenopus laevis", (8355, 8364), True, "xenopus laevis frog frogs", "tadpole tadpoles", "x xl"),
    Species("chicken", "Gallus gallus", (9031,), True, "chicken chickens chick chicks gallus", "DT40 avian"),
    Species("western clawed frog", "Xenopus tropicalis", (8364,), True),
    Species("pig", "Sus scrofa", (9823,), True, "pig pigs porcine swine piglets scrofa"),
    Species("cow", "Bos taurus", (9913,), True, "cow cows bovine cattle taurus"),
    Species("sheep", "Ovis aries", (9940,), True, "sheep ovine ewes lambs"),
    Species("goat", "Capra hircus", (9925,), True, "goats caprine"),
    Species("horse", "Equus caballus", (9796,), True, "horses equine"),
    Species("dog", "Canis lupus familiaris", (9615,), True, "dog dogs canine"),
    Species("cat", "Felis catus", (9685,), True, "cats feline"),
    Species("rabbit", "Oryctolagus cuniculus", (9986,), True, "rabbits", "rabbit"),
    Species("guinea pig", "Cavia porcellus", (10141,), True, "guinea_pig guinea_pigs guinea-pig guinea-pigs"),
    Species("hamster", "Cricetulus griseus", (10029,), True, "hamsters", "hamster"),
    Species("macaque", "Macaca mulatta", (9544,), True, "macaque macaques rhesus monkeys", "monkey"),
    Species("chimpanzee", "Pan troglodytes", (9598,), True, "chimpanzees"),
    Species("rice", "Oryza sativa", (4530, 39947), False, "rice oryza", "", "os"),
    Species("maize", "Zea mays", (4577,), False, "maize", "", "zm"),
    Species("plasmodium", "Plasmodium falciparum", (5833, 36329), False, "plasmodium falciparum", "", "pf"),
    Species("dictyostelium", "Dictyostelium discoideum", (44689, 352472), False, "dictyostelium"),
)  # fmt: skip
MOST_STUDIED = SPECIES[:12]  # each is weighed even where a text does not name it

# Next to these, an organism's word describes a reagent or a method: "rabbit anti-GFP", "yeast two-hybrid".
VIRUS_WORDS = "virus viruses viral influenza SARS-CoV-2 HIV HPV HTLV EBV HSV HCMV KSHV HBV HCV RSV"
BEFORE_REAGENT = ("anti-", "anti ")
AFTER_REAGENT = " anti| monoclonal| polyclonal| IgG| mAb| antibody| antibodies| serum| two| 2-hybrid| one-| extract"

BY_TAXON = {taxon: species for species in SPECIES for taxon in species.taxa}
_BY_NAME = {
    name.lower().replace("_", " "): species.taxa
    for species in SPECIES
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


def species_of(taxon: int) -> int:
    """The species, of a strain."""
    return BY_TAXON[taxon].taxa[0] if taxon in BY_TAXON else taxon


def is_vertebrate(taxon: int) -> bool:
    return taxon in BY_TAXON and BY_TAXON[taxon].vertebrate


def species_name(taxon: int) -> str:
    return BY_TAXON[taxon].name if taxon in BY_TAXON else str(taxon) if taxon else "genes of no stated species"
