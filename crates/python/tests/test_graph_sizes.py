"""Graphs with a node that is told how large a tensor to make."""

import os
import subprocess
from pathlib import Path

import autex
import onnx
import pytest

#: Nodes that make `big` of about N numbers, or a multiple of that.
NODES = [
    "big = ConstantOfShape <value = float[1] {1}> (twice)",
    "big = Expand (square, twice)",
    "big = Tile (square, twice)",
    "big = OneHot (axis, count, pair)",
    "big = Range (zero, count, one)",
    "big = Pad (square, pads)",
    "big, rest = Split (seven, twice)",
    "big = Resize (square, , , twice)",
    "big = Resize (square, , scales)",
]


def inspect(nodes, count):
    """The graph sums its symbols' values, plus nothing times the size of `big`."""
    text = f"""
        <ir_version: 8, opset_import: ["" : 17]>
        sized (int64[batch, time] word) => (float[batch, 1] score)
        <float[2, 1] table = {{1, 10}}, float[1, 1] square = {{1}}, float[2] pair = {{0, 1}},
         int64 zero = {{0}}, int64 one = {{1}}, int64 count = {{{count}}}, int64[1] axis = {{1}},
         int64[2] twice = {{2, {count}}}, int64[4] pads = {{0, 0, 0, {count}}},
         float[2] scales = {{2, {count}.0}}, float nothing = {{0}},
         float[7] seven = {{1, 2, 3, 4, 5, 6, 7}}>
        {{
            {nodes}
            size = Size (big)
            real = Cast <to = 1> (size)
            none = Mul (real, nothing)
            values = Gather (table, word)
            sum = ReduceSum <keepdims = 0> (values, axis)
            score = Add (sum, none)
        }}
    """
    onnx.save(onnx.parser.parse_model(text), "net.onnx")
    return autex.inspect("net.onnx", "01", assume="usual", check={"0": [1], "101": [21]})


@pytest.mark.parametrize("nodes", NODES)
def test_a_size_in_reach_is_run(nodes):
    assert inspect(nodes, 5).details["checked_words"] == 2


@pytest.mark.parametrize("nodes", NODES)
@pytest.mark.parametrize("count", [2**30, 2**51])
def test_a_size_beyond_reach_is_refused(nodes, count):
    with pytest.raises(autex.Error, match="would make over 2²⁸ values"):
        inspect(nodes, count)


def test_a_controllers_constants_are_not_computed_before_their_sizes_are_checked():
    text = """
        <ir_version: 8, opset_import: ["" : 17]>
        sized (float[1, 2] row) => (float[1, 1] score)
        <float[1, 1] square = {1}, int64[2] shape = {1000000, 1000000}>
        {
            big = Expand (square, shape)
            most = ReduceMax (big)
            sines = Sin (row)
            sum = ReduceSum (sines)
            score = Add (sum, most)
        }
    """
    onnx.save(onnx.parser.parse_model(text), "net.onnx")
    Path("rows.csv").write_text("x,y\n0.5,2.5\n1.5,0.5\n")
    program = Path(os.environ["AUTEX_BUILD"], "autex")
    line = [program, "rules", "rows.csv", "--model=net.onnx", "--assume=usual"]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 2
    assert "would make over 2²⁸ values" in done.stderr
