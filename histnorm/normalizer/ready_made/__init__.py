"""Models that have a name: the recipes, such as en-1600, and the languages, such as it."""
