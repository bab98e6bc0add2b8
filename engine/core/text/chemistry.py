"""The names of the amino acids, as regular expressions."""

AMINO_ACIDS = (
    "alanine|arginine|asparagine|aspartate|aspartic|cysteine|glutamine|glutamate|glutamic|glycine|histidine|"
    "isoleucine|leucine|lysine|methionine|phenylalanine|proline|serine|threonine|tryptophan|tyrosine|valine"
)
RESIDUES = "ala|arg|asn|asp|cys|gln|glu|gly|his|ile|leu|lys|met|phe|pro|ser|thr|trp|tyr|val"
