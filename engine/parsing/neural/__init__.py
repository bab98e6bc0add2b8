"""A recurrent network that scores spans, and CKY over those scores."""
