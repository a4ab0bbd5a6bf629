"""What `torch.save` writes, whole and damaged."""

import zipfile

import autex
import pytest
import torch
from conftest import AMPLE, target
from tomita import WEIGHTS

TOMITA = autex.load(target("tomita4-gru"))


def extract(path):
    return autex.extract(path, alphabet="01", assume="usual", time=AMPLE).automaton


@pytest.mark.parametrize("is_zip", [True, False])
def test_a_view_of_a_whole_storage_keeps_its_strides(tmp_path, is_zip):
    by_columns = {name: tensor.t().contiguous().t() for name, tensor in WEIGHTS.items()}
    torch.save(by_columns, tmp_path / "net.pt", _use_new_zipfile_serialization=is_zip)
    assert extract(tmp_path / "net.pt") == TOMITA


def test_a_changed_weight_fails_its_checksum(tmp_path):
    path = tmp_path / "net.pt"
    torch.save(WEIGHTS, path)
    data = bytearray(path.read_bytes())
    data[data.index(WEIGHTS["head.weight"].numpy().tobytes())] ^= 1
    path.write_bytes(data)
    with pytest.raises(autex.Error, match="checksum"):
        extract(path)


def test_an_archive_of_two_files_is_refused(tmp_path):
    torch.save(WEIGHTS, tmp_path / "net.pt")
    both = tmp_path / "both.zip"
    with zipfile.ZipFile(tmp_path / "net.pt") as one, zipfile.ZipFile(both, "w") as archive:
        for name in one.namelist():
            archive.writestr(name, one.read(name))
            archive.writestr(f"other-{name}", one.read(name))
    with pytest.raises(autex.Error, match="holds several files"):
        extract(both)
