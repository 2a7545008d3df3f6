"""Finds the licences of the libraries from conda-forge that a wheel holds."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

from tfe_build import tools

_HELD = (tools.ISAL, tools.ZSTD, tools.LZ4, tools.LZMA, tools.BZIP2, tools.JSON)


def notices(variables: Mapping[str, str]) -> Iterator[tuple[Path, str]]:
    """Yields each file in conda's package cache, and a relative path for it in the wheel."""
    for library in _HELD:
        prefix = variables.get(f"TFE_{library.name.upper()}_PREFIX")
        for record in Path(prefix, "conda-meta").glob("*.json") if prefix else ():
            package = json.loads(record.read_text())
            if package["name"] in library.conda:
                folder = Path(package.get("extracted_package_dir", prefix), "info", "licenses")
                for file in filter(Path.is_file, folder.rglob("*")):
                    yield file, f"{package['name']}/{file.relative_to(folder)}"
