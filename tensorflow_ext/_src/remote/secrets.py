"""Keeps passwords, tokens and signatures out of file names and messages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

_WEB = ("http://", "https://")
# Without a password it may be no secret: Azure's URLs have container@account.
_LOGIN = re.compile(r"(?:https?://|[^/]*://(?=[^/@]*:))([^/]*@)[^/]*/?")


class Aliases:
    """Gives each URL a public form, without its login and its query, and turns that back."""

    def __init__(self, urls: Iterable[str]) -> None:
        self._logins: dict[str, str] = {}
        self._queries: dict[str, str] = {}
        self.public = [self._add(url) for url in urls]

    def _add(self, url: str) -> str:
        whole = url
        if login := _LOGIN.match(url):
            host = login[0].replace(login[1], "", 1)
            self._logins[host], url = login[0], host + url[login.end() :]
        if not url.startswith(_WEB) or "?" not in url:
            return url
        # The query may be all that tells two files apart.
        base = alias = url.partition("?")[0]
        while self._queries.setdefault(alias, whole) != whole:
            alias = f"{base} ({len(self._queries) + 1})"
        return alias

    def full(self, url: str) -> str:
        """Returns the URL to send a request to."""
        if url in self._queries:
            return self._queries[url]
        host = next((host for host in self._logins if url.startswith(host)), "")
        return self._logins.get(host, "") + url[len(host) :]

    def secrets(self) -> dict[str, str]:
        """Returns the full form of each URL, or beginning of one, that has a secret."""
        return self._logins | self._queries


def scrubbed(text: str, options: Mapping[str, Any]) -> str:
    """Returns a library's message without the logins and queries of URLs, or any option's value."""
    text = re.sub(r"(?<=://)[^/\s]*@|\?[^\s'\"]+", "", text)
    # Hiding each short value would leave no message.
    for secret in sorted({each for each in _strings(options) if len(each) > 3}, key=len)[::-1]:
        text = text.replace(secret, "***")
    return text


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        # The token in "Bearer TOKEN" may be quoted by itself.
        yield from (value, *value.split())
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _strings(item)
