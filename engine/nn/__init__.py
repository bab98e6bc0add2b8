"""Neural networks: one runtime, one trainer, and one builder of word vectors."""
