import numpy as np

from genepipe import Linker
from genepipe.core import GIVEN, Document, Layer, Mention
from genepipe.linking.building import GeneCatalog
from genepipe.linking.entries import ENTRY
from genepipe.linking.training import Trainer
from genepipe.vocabulary.gene_info import Gene


def test_training_learns_new_names_and_species(symbols):
    lexicon = GeneCatalog([Gene(9606, "NCBIGene:1", "ZORK1"), Gene(10090, "NCBIGene:2", "Zork1")])
    documents = []
    for number in range(40):
        species, id = ("mice", "2") if number % 2 else ("humans", "1")
        gold = Layer([Mention(0, 6, "grumio", "Gene", ids=(id,))])
        documents.append(Document(str(10 * number + 1), f"grumio in {species}", layers={GIVEN: gold}))
    linker = Linker(Trainer(lexicon, np.zeros(0, ENTRY), [0], []).train(documents))
    assert symbols("{Grumio} of mice", linker) == ["Zork1"]
    assert symbols("{Grumio} of humans", linker) == ["ZORK1"]
