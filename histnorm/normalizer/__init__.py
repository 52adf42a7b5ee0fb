"""A system made fit for real text: tokens, protection, case and decisions."""
