"""From scores to labels and spans: label schemes, lattices, and what a trained tagger does with its scores."""
