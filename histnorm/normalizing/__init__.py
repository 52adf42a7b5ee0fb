"""A system made fit for real text: case, punctuation, training from files, and evaluation."""
