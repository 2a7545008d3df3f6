"""Runs the Python blocks of the README and the manual, as a reader would type them."""

import re
import textwrap

import pytest

from helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FENCE = re.compile(r"^( *)```(\w*).*\n((?:.*\n)*?)\1```[ \t]*$", re.MULTILINE)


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
    run_page(page)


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
