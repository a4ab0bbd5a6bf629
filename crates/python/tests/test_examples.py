"""The notebook and the snippets that users read first."""

import doctest
import re
from pathlib import Path

import autex
import nbformat
import pytest
from conftest import FIXTURES, ROOT
from nbclient import NotebookClient
from tomita import Tomita, last

PAGES = ["README.md", "crates/python/README.md", "docs/python.md"]


@pytest.mark.filterwarnings("default::autex.ModelWarning")
@pytest.mark.parametrize("page", PAGES)
def test_a_pages_snippets_run_one_after_another(page):
    Path("fixtures").symlink_to(FIXTURES)
    snippets = re.findall(
        r"^```python\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL
    )
    if not snippets:
        pytest.skip("it has no Python")
    names = {"__name__": "__main__", "model": Tomita(last)}
    for snippet in snippets:
        exec(compile(snippet, page, "exec"), names)  # noqa: S102


def test_the_notebook_runs_and_draws_its_results():
    notebook = nbformat.read(ROOT / "crates/python/examples/tour.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert all(part in shown for part in ["DFA with", "<img", "<iframe", "<table", "<pre"])


@pytest.mark.parametrize("module", [autex, autex._automaton])
def test_the_examples_in_docstrings_hold(module):
    failed, attempted = doctest.testmod(module)
    assert attempted > 0 and failed == 0
