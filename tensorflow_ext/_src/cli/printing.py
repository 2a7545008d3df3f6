"""Text from files, made safe to show."""

from __future__ import annotations


def printable(text: str) -> str:
    r"""Returns the text with an escape for each character that a terminal would not just show.

    >>> print(printable("café\x1b[2J\n"))
    café\x1b[2J\n
    """
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
