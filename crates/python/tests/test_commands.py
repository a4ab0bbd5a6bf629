"""Runs every shell command of the manual, but for those that end in `# needs …`.

Where a page shows a command's output, each line must be there. `…` stands for anything.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import AMPLE, FIXTURES, ROOT, network, target

PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("crates/*/README.md")]
BLOCKS = re.compile(
    r"^```(sh|console)\n(.*?)^```|^\| [^\n]* \| `(autex \w+ [a-z]+\.[^`\n]*)` \|$",
    re.MULTILINE | re.DOTALL,
)
#: The files that the pages speak of as the reader's own.
STAND_INS = {
    "net.pt": network("tomita2-gru"),
    "net.safetensors": network("tomita1-gru"),
    "run/epoch1.pt": network("tomita1-gru"),
    "run/epoch2.pt": network("tomita2-gru"),
    "lm.safetensors": network("anbn-lm-lstm"),
    "net.dot": target("tomita1-gru"),
    "outputs.tsv": FIXTURES / "networks/tomita2-gru.expected.tsv",
    "log.csv": FIXTURES / "rules/lights.csv",
    "new.csv": FIXTURES / "rules/lights.csv",
}


def commands(page):
    """Each command, with the lines that are shown after it."""
    found = []
    for kind, block, in_table in BLOCKS.findall(page.read_text()):
        for line in (block or in_table).replace("\\\n", " ").splitlines():
            if kind != "console" or line.startswith("$ "):
                found.append((line.removeprefix("$ "), []))
            else:
                found[-1][1].append(line)
    return [(command, shown) for command, shown in found if not re.search("# .*needs ", command)]


def prepare(page):
    Path("fixtures").symlink_to(FIXTURES)
    Path("run").mkdir()
    for name, fixture in STAND_INS.items():
        shutil.copy(fixture, name)
    if any("python model.py" in command for command, _ in commands(page)):
        Path("model.py").write_text(
            re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)[0]
        )
    if page.name == "example.md":
        if "AUTEX_THIRD_PARTY" not in os.environ:
            pytest.skip("AUTEX_THIRD_PARTY is not set")
        shutil.copy(Path(os.environ["AUTEX_THIRD_PARTY"], "dgaintel/model.h5"), "model.h5")


@pytest.mark.parametrize(
    "page", sorted(filter(commands, PAGES)), ids=lambda it: str(it.relative_to(ROOT))
)
def test_a_pages_commands_run_one_after_another(page):
    prepare(page)
    path = [os.environ["AUTEX_BUILD"], str(Path(sys.executable).parent), os.environ["PATH"]]
    variables = {**os.environ, "PATH": os.pathsep.join(path)}
    for command, shown in commands(page):
        if assignment := re.fullmatch(r"([A-Z]+)=(\S+)", command):
            variables[assignment[1]] = assignment[2]
        line = command.replace("cargo run --release --", "autex")
        if shown and re.match("autex (extract|audit|prove|rules)", line):
            line += f" --time={AMPLE}"
        done = subprocess.run(
            line,
            shell=True,
            env=variables,
            capture_output=True,
            text=True,
            check=False,
        )
        may_find_fault = line.startswith(("autex audit", "autex prove"))
        assert done.returncode in {0, int(may_find_fault)}, f"{command}\n{done.stderr}"
        pieces = [piece for line in shown for piece in line.split("…") if piece.strip()]
        rest = done.stdout
        for piece in pieces:
            assert piece in rest, f"{command} lacks {piece!r}:\n{done.stdout}"
            rest = rest.partition(piece)[2]


def test_every_recipe_that_is_named_exists():
    recipes = set(
        re.findall(r"^([a-z][\w-]*)[^\n]*:", (ROOT / "justfile").read_text(), re.MULTILINE)
    )
    named = {it for page in PAGES for it in re.findall(r"(?:`|\n)just ([\w-]+)", page.read_text())}
    assert named and named <= recipes
