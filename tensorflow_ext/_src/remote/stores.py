"""A dataset's settings for remote files, and the requests that are made with them.

The core knows a store only by its name, which holds no secret and so can be in a graph.
"""

from __future__ import annotations

import contextlib
import contextvars
import errno
import fnmatch
import importlib.util
import os
import re
import sys
import threading
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tensorflow_ext._src.base import checks
from tensorflow_ext._src.remote import retries
from tensorflow_ext._src.remote.cache import CachedFile
from tensorflow_ext._src.remote.secrets import Aliases, scrubbed

# The arguments of every source that make a store.
ARGUMENTS = ("storage_options", "cache_dir")
# What the file systems call the fact that changes when a file does, the best first.
_STAMPS = ("ETag", "etag", "generation", "blob_id", "Last-Modified", "mtime", "created")
# A web server need not list a directory that has one of these.
_MARKERS = ("manifest.json", "dataset_info.json")


def is_remote(url: str) -> bool:
    """Returns whether reading it means requests. It is the core's `io::IsRemote`."""
    return "://" in url and not url.startswith(("file://", "ram://"))


def _is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def _is_pattern(url: str) -> bool:
    return re.search(r"[*?[]", url) is not None


@dataclass
class _Opening:
    """What is known while one dataset is being made, which looks at each file several times."""

    store: Store
    # None for a URL that is missing.
    facts: dict[str, dict[str, Any] | None] = field(default_factory=dict)
    # The core goes on after some failures, such as that of looking for an index.
    failure: BaseException | None = None


_opening: contextvars.ContextVar[_Opening | None] = contextvars.ContextVar("opening", default=None)
_stores: dict[str, Store] = {}


class Store:
    """Lists and reads URLs, given in their public form. Failures are OSErrors without secrets."""

    def __init__(self, name: str, options: Mapping[str, Any], aliases: Aliases) -> None:
        self.name, self.options, self.aliases = name, dict(options), aliases
        self._cache_dir = name.partition(":")[2]
        # By process, because neither connections nor locks survive a fork.
        self._locks: dict[int, threading.Lock] = {}
        self._systems: dict[tuple[int, str, bool], Any] = {}
        self._cached: dict[tuple[int, str, str], CachedFile] = {}
        _stores.setdefault(name, self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.name, self.options, self.aliases)

    def serves(self, url: str) -> bool:
        """Returns whether a URL is for fsspec. If not, it is local or TensorFlow's."""
        scheme, tf = url.partition("://")[0], sys.modules.get("tensorflow")
        if not is_remote(url):
            return False
        if self.name or tf is None or _is_web(url):
            return True
        # TensorFlow's client for Google's store reads far beyond each request.
        prefers_fsspec = scheme == "gs" and importlib.util.find_spec("gcsfs") is not None
        return prefers_fsspec or scheme not in tf.io.gfile.get_registered_schemes()

    def file_system(self, url: str) -> Any:
        """Returns fsspec's client for a URL."""
        full = self.aliases.full(url)
        key = (os.getpid(), "/".join(full.split("/")[:3]), _is_web(url) and "?" in full)
        with self._locks.setdefault(key[0], threading.Lock()):
            if key not in self._systems:
                self._systems[key] = self._connect(url, is_signed=key[2])
        return self._systems[key]

    def _connect(self, url: str, *, is_signed: bool) -> Any:
        # Datasets grow, so a listing must not be remembered.
        options: dict[str, Any] = {"use_listings_cache": False, "skip_instance_cache": True}
        options |= self.options
        if url.startswith(("s3://", "s3a://")):
            given = options.get("config_kwargs") or {}
            options["config_kwargs"] = {"max_pool_connections": 64} | given
        if is_signed:  # Quoting it again would spoil the signature.
            options.setdefault("encoded", True)
        try:
            import fsspec

            return fsspec.url_to_fs(self.aliases.full(url), **options)[0]
        except ImportError as error:
            problem: Exception = ImportError(
                f"{url}: {error}. Run: pip install 'tensorflow-ext[remote]'"
            )
        except (TypeError, ValueError) as error:
            problem = ValueError(f"{url}: {scrubbed(str(error), self.options)}")
        raise problem

    def _ask(self, url: str, request: Callable[[Any, str], retries.Answer]) -> retries.Answer:
        opening = _opening.get() or _Opening(self)
        if opening.failure is not None:
            raise opening.failure
        try:
            system, full = self.file_system(url), self.aliases.full(url)
            return retries.attempted(lambda: request(system, full), url, self.options)
        except (OSError, KeyboardInterrupt) as error:
            if not isinstance(error, FileNotFoundError | PermissionError):
                opening.failure = error
            raise

    def _facts(self, url: str) -> dict[str, Any]:
        known = (_opening.get() or _Opening(self)).facts
        if url not in known:
            try:
                known[url] = self._ask(url, lambda system, full: system.info(full))
            except FileNotFoundError:
                known[url] = None
        if (facts := known[url]) is None:
            raise FileNotFoundError(errno.ENOENT, f"{url}: no such file")
        return facts

    def kind(self, url: str) -> str:
        """Returns "file", "directory" or "missing"."""
        kind = self._plain_kind(url)
        name = url.rpartition("/")[2]
        if _is_web(url) and kind != "file" and not name.startswith(".") and name not in _MARKERS:
            beside = (f"{url.rstrip('/')}/{marker}" for marker in _MARKERS)
            if not _is_pattern(url) and "file" in map(self._plain_kind, beside):
                return "directory"
        return kind

    def _plain_kind(self, url: str) -> str:
        try:
            facts = self._facts(url)
        except (FileNotFoundError, PermissionError):
            # Who may not list is not told what is missing. `glob` then gives the reason.
            return "missing"
        is_directory = facts["type"] == "directory" or facts.get("mimetype") == "text/html"
        return "directory" if is_directory else "file"

    def version(self, url: str) -> str:
        """Returns a file's size, and behind it whatever else tells that the file has changed."""
        facts = self._facts(url)
        if facts["type"] == "directory":
            raise OSError(errno.EINVAL, f"{url}: not a regular file")
        if facts["size"] is None:
            raise OSError(errno.EINVAL, f"{url}: the server does not tell its size; download it")
        stamp = next((facts[name] for name in _STAMPS if facts.get(name)), "")
        return f"{facts['size']} {stamp}"

    def read(self, url: str, version: str, offset: int, count: int) -> bytes:
        """Returns a range that lies in the file, or all of it if the server knows no ranges."""
        size = int(version.partition(" ")[0])

        def fetch(start: int, end: int) -> bytes:
            def request(system: Any, full: str) -> bytes:
                content: bytes = system.cat_file(full, start=start, end=end)
                if len(content) not in (end - start, size):
                    raise ConnectionError(
                        f"{end - start} bytes were asked for, and {len(content)} came"
                    )
                return content

            return self._ask(url, request)

        if not self._cache_dir:
            return fetch(offset, offset + count)
        fresh = CachedFile(self._cache_dir, self.aliases.full(url), version, size)
        return self._cached.setdefault((os.getpid(), url, version), fresh).read(
            offset, count, fetch
        )

    def names_in(self, url: str) -> list[str]:
        """Returns the names of a directory's entries."""
        folder, names = url.rstrip("/") + "/", []

        def request(system: Any, full: str) -> list[dict[str, Any]]:
            # Some tools make an empty object with the directory's own name.
            own = system._strip_protocol(full).rstrip("/")
            return [
                each for each in system.ls(full, detail=True) if each["name"].rstrip("/") != own
            ]

        for entry in self._ask(folder, request):
            names.append(entry["name"].rstrip("/").rpartition("/")[2])
            if not _is_web(url) and (opening := _opening.get()):
                opening.facts[folder + names[-1]] = entry
        return sorted(set(names))

    def glob(self, pattern: str) -> list[str]:
        """Returns the URLs that match. fsspec's own takes a failed listing for an empty one."""
        found = re.fullmatch(r"([^*?[]*)/([^/]*[*?[][^/]*)(/.*)?", pattern)
        if found is None:
            with contextlib.suppress(FileNotFoundError):
                self._facts(pattern)
                return [pattern]
            return []
        folder, wanted, rest = found[1], found[2], found[3] or ""
        try:
            names = fnmatch.filter(self.names_in(folder), wanted)
        except FileNotFoundError:
            return []
        # As in a shell, only a dot matches a hidden name.
        urls = [f"{folder}/{name}" for name in names if name[0] != "." or wanted[0] == "."]
        if not rest:
            return urls
        below = f"/**{rest}" if wanted == "**" else rest
        deeper = [
            url
            for each in urls
            if self.kind(each) == "directory"
            for url in self.glob(each + below)
        ]
        return (self.glob(folder + rest) if wanted == "**" else []) + deeper


def named(name: str) -> Store:
    """Returns the store that the core asks for. No name means that of the dataset being made."""
    if not name and (opening := _opening.get()):
        return opening.store
    if name not in _stores and name.partition(":")[0]:
        raise ValueError(
            "the dataset has storage_options or a URL with a secret, and those stay in the process"
            " that made it; give this process its credentials in its environment instead"
        )
    return _stores.get(name) or Store(name, {}, Aliases([]))


def _store_for(aliases: Aliases, storage_options: Any, cache_dir: Any) -> Store:
    if not isinstance(storage_options, Mapping | None):
        raise TypeError(f"storage_options must be a dict, got a {type(storage_options).__name__}")
    if not isinstance(cache_dir, str | bytes | os.PathLike | None) or "://" in str(cache_dir):
        raise TypeError(f"cache_dir must be a local path, got a {type(cache_dir).__name__}")
    place = "" if cache_dir is None else os.fsdecode(checks.absolute_path(cache_dir))
    if not storage_options and not aliases.secrets():
        return named(f":{place}") if place else _stores.get("") or Store("", {}, aliases)
    wanted = (place, storage_options or {}, aliases.secrets())
    for store in list(_stores.values()):
        if (store.name.partition(":")[2], store.options, store.aliases.secrets()) == wanted:
            return store
    return Store(f"{uuid.uuid4().hex}:{place}", storage_options or {}, aliases)


@contextlib.contextmanager
def opening(
    names: Sequence[bytes] | None, storage_options: Any = None, cache_dir: Any = None
) -> Iterator[tuple[Store, list[bytes]]]:
    """Yields the store for some names, and their public forms. The block may look at the files."""
    aliases = Aliases(map(os.fsdecode, names or ()))
    store = _store_for(aliases, storage_options, cache_dir)
    for url in filter(store.serves, aliases.public):
        store.file_system(url)  # So that a missing package is an ImportError.
    with using(store):
        yield store, list(map(os.fsencode, aliases.public))


@contextlib.contextmanager
def using(store: Store) -> Iterator[None]:
    """Makes the pybind11 module's functions look at URLs through `store`."""
    state = _Opening(store)
    token = _opening.set(state)
    try:
        yield
    finally:
        _opening.reset(token)
        if state.failure is not None:
            raise state.failure from None
