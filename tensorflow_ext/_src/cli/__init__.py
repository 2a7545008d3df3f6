"""The `tensorflow-ext` command."""
