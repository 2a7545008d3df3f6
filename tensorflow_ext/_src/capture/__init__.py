"""Packets, flows and calls."""
