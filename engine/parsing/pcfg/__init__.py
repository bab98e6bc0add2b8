"""Markovized treebank grammars, and exact Viterbi CKY for them."""
