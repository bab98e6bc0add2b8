"""Finding mentions: features, learners, decoding, merging and reranking."""
