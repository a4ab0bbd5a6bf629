from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
FIXTURES = ROOT / "fixtures"
#: Far more than any run here needs, so that a slow machine changes no result.
AMPLE = 600


def network(name):
    return FIXTURES / "networks" / f"{name}.safetensors"


def target(name):
    return FIXTURES / "networks" / f"{name}.target.dot"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
