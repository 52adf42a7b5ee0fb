"""Word pairs, and the corpora and language resources that they come from."""
