"""Sweeps and experiments on Ray. `just test-cluster` starts a Ray of their own for these."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import autex
import pytest
from conftest import AMPLE, FIXTURES, network

pytestmark = pytest.mark.cluster

NETWORKS = [network(f"tomita{number}-gru") for number in (1, 4, 7, 4)] + [network("random-5x5-gru")]


@pytest.fixture(scope="module", autouse=True)
def own_ray():
    assert "RAY_ADDRESS" in os.environ, "run these through scripts/with-ray"


def essence(sweep):
    """All but the times."""
    rows = [
        (row.network, row.same_as, row.difference, row.result.automaton.to_dot())
        + (row.result.fidelity, row.result.exceptions, row.result.details["membership_queries"])
        for row in sweep
    ]
    return rows, sweep.failures


def test_a_sweep_on_ray_gives_what_it_gives_without():
    Path("damaged.pt").write_bytes(b"PK\x03\x04 and no more")
    networks = [*NETWORKS, "absent.pt", "damaged.pt"]
    plain = autex.sweep(networks, time=AMPLE)
    assert (len(plain), len(plain.failures)) == (5, 2)
    assert essence(autex.sweep(networks, ray=True, time=AMPLE)) == essence(plain)


def test_a_worker_that_is_killed_midway_changes_nothing(tmp_path):
    driver, witness, calls = os.getpid(), tmp_path / "killed", []

    def mortal(words):
        calls.append(len(words))
        if len(calls) == 5 and os.getpid() != driver and not witness.exists():
            witness.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return [word.count("1") % 5 == 0 for word in words]

    networks = [NETWORKS[0], mortal, NETWORKS[1]]
    on_ray = autex.sweep(networks, "01", ray=True, time=AMPLE)
    assert witness.exists() and len(on_ray) == 3
    assert essence(on_ray) == essence(autex.sweep(networks, "01", time=AMPLE))


def test_a_network_that_kills_every_worker_costs_only_its_row():
    def fatal(words):
        os.kill(os.getpid(), signal.SIGKILL)

    found = autex.sweep({"fatal": fatal, "sound": NETWORKS[0]}, "01", ray=True, time=AMPLE)
    assert [row.network for row in found] == ["sound"] and "died" in found.failures["fatal"]


def test_the_experiments_store_what_they_store_without_ray_also_after_a_kill(tmp_path):
    program = Path(os.environ["AUTEX_BUILD"], "autex-experiments")
    flags = [f"--fixtures={FIXTURES}", "--profile=quick"]
    jobs = json.loads(subprocess.check_output([program, "jobs", *flags]))["jobs"]
    jobs = [job for job in jobs if "tomita" in job["key"] and "sampling" not in job["key"]][:6]
    flags += [f"--matching={job['key']}" for job in jobs]
    mortal = tmp_path / "mortal"
    mortal.write_text(
        '#!/bin/sh\ncase " $* " in *" job "*) mkdir killed 2>/dev/null && kill -KILL $$;; esac\n'
        f'exec "{program}" "$@"\n'
    )
    mortal.chmod(0o755)

    subprocess.run([program, "run", "--store=plain", *flags], check=True)
    driver = [sys.executable, "-m", "autex.cluster", f"--program={mortal}"]
    subprocess.run([*driver, "--store=ray", *flags], check=True)

    def figures(store):
        """All but the times."""
        records = {it.name: json.loads(it.read_text()) for it in Path(store, "jobs").iterdir()}
        return {
            name: {
                k: it for k, it in record["figures"].items() if not re.search("seconds|share", k)
            }
            for name, record in records.items()
        }

    assert Path("killed").exists() and Path("ray/results.md").exists()
    assert figures("ray") == figures("plain") and len(figures("ray")) >= len(jobs) > 0


def test_weights_under_any_name_travel_with_their_graph():
    graph = (FIXTURES / "checkpoints/dynamo-lstm.onnx").read_bytes()
    Path("net.onnx").write_bytes(graph.replace(b"dynamo-lstm.onnx.data", b"weights/in/tensor.bin"))
    Path("weights/in").mkdir(parents=True)
    weights = (FIXTURES / "checkpoints/dynamo-lstm.onnx.data").read_bytes()
    Path("weights/in/tensor.bin").write_bytes(weights)
    assert len(autex.sweep(["net.onnx"], ray=True, max_states=2, time=AMPLE)) == 1


def test_a_node_that_dies_costs_only_its_rows(monkeypatch):
    import ray

    get, asked = ray.get, []

    def get_from_a_mortal_node(reference):
        asked.append(reference)
        if len(asked) == 1:
            raise ray.exceptions.NodeDiedError("the node has gone")
        return get(reference)

    monkeypatch.setattr(ray, "get", get_from_a_mortal_node)
    found = autex.sweep(NETWORKS[:2], ray=True, time=AMPLE)
    assert len(found) == 1 and "NodeDiedError" in found.failures[str(NETWORKS[0])]
