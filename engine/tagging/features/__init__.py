"""From words and tokens to feature columns, and from columns to hashed features."""
