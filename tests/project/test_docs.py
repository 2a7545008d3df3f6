"""Runs the manual's Python blocks as a reader would type them, and checks its links."""

import importlib.util
import os
import re
import subprocess
import sys
import textwrap

import pytest

from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*).*\n((?:.*\n)*?)\1```[ \t]*$", re.MULTILINE)

# The tests of a wheel run in a copy without the sources.
needs_sources = pytest.mark.skipif(not (ROOT / "kernels").exists(), reason="needs a whole checkout")


def python_blocks(text):
    """Yields each block behind enough empty lines that a traceback names its line of the page."""
    for fence in FENCE.finditer(text):
        if fence[2].lower() in ("python", "python3", "py"):
            yield "\n" * text.count("\n", 0, fence.start(3)) + textwrap.dedent(fence[3])


def run_page(page):
    namespace = {"__name__": "__page__"}
    for block in python_blocks(page.read_text()):
        exec(compile(block, page, "exec"), namespace)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(python_blocks(page.read_text()))],
    ids=lambda page: page.name,
)
def test_the_blocks_of_a_page_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frameworks = re.findall(r"^import (jax|torch)$", page.read_text(), re.MULTILINE)
    if not frameworks:
        run_page(page)
    elif not all(map(importlib.util.find_spec, frameworks)):
        pytest.skip(f"needs {' and '.join(frameworks)}")
    else:
        # These start threads, so they stay out of a process in which other tests fork.
        check = "import sys; assert 'tensorflow' not in sys.modules"
        code = "".join(python_blocks(page.read_text())) + check
        subprocess.run([sys.executable, "-c", code], check=True, timeout=120)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_fence_is_closed(page):
    assert "```" not in FENCE.sub("", page.read_text())


def test_blocks_share_names_and_a_failure_gives_its_line(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```python\nx = 0\n```\n```text\nnot code\n```\n- a\n  ```python\n  1 / x\n  ```\n"
    )
    with pytest.raises(ZeroDivisionError) as caught:
        run_page(page)
    assert caught.traceback[-1].lineno + 1 == 9


def anchors(page):
    """Returns the anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", page.read_text()))
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@needs_sources
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_resolves(page):
    assert list(broken_links(page)) == []


def test_a_missing_file_or_heading_is_a_broken_link(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b.c`\n[1](#a-bc) [2](page.md#d) [3](gone.md) [4](https://example.com)\n")
    assert list(broken_links(page)) == ["page.md#d", "gone.md"]


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    assert [
        page for page in pages if f"]({page.relative_to(ROOT)})" not in readme.read_text()
    ] == []


@needs_sources
def test_the_reference_is_up_to_date():
    code = "from tfe_build import reference; print(reference.render(), end='')"
    environment = os.environ | {"PYTHONPATH": str(ROOT / "tools"), "PYTHONUTF8": "1"}
    fresh = subprocess.check_output([sys.executable, "-c", code], env=environment)
    assert (ROOT / "docs" / "reference.md").read_bytes() == fresh, "run ./dev docs"
