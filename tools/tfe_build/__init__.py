"""Runs Bazel for `pip install` and for `./dev`. Not part of the wheel."""
