"""How authors write the names of chemicals."""

from genepipe.entities.spelling import Spelling, stand_ins, words

SPELLING = Spelling(
    wrapping=words("compound compounds drug drugs agent agents ion ions"),
    essential=words("inhibitor inhibitors antagonist antagonists agonist agonists blocker blockers anti"),
    respelled=stand_ins(
        "sulfate=sulphate sulfur=sulphur sulfide=sulphide estrogen=oestrogen,oestrogens estradiol=oestradiol "
        "aluminum=aluminium heme=haem"
    ),
    bag_words=3,  # in a longer name, the order of the words tells the isomers apart
)
