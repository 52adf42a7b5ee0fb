"""The `histnorm` command. Imports are inside the commands, so that --help is quick."""
