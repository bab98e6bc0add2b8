"""Training a tagging model from annotated documents."""
