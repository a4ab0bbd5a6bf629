"""Measures the tanh and the sigmoid of PyTorch and ONNX Runtime, for the bounds of docs/proofs.md.

Usage: activations.py [STRIDE]

It takes every STRIDE-th 32-bit number (by default every 64th) from 2^-20 to 128, with both signs,
and some up to 10^30. ONNX Runtime's recurrent operators have activations of their own, so those
are measured through cells of one unit.
"""

import sys
from collections.abc import Callable, Iterator

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Numbers = NDArray[np.float32]
Function = Callable[[Numbers], Numbers]

EXACT = {"tanh": np.tanh, "sigmoid": lambda x: 0.5 + 0.5 * np.tanh(x / 2)}


def inputs(stride: int) -> Iterator[Numbers]:
    first, last = np.array([2.0**-20, 128.0], np.float32).view(np.uint32)
    positive = np.arange(first, last, stride, dtype=np.uint32).view(np.float32)
    positive = np.concatenate([positive, np.logspace(2, 30, 1000, dtype=np.float32)])
    for chunk in np.array_split(positive, len(positive) // 2**18 + 1):
        yield chunk
        yield -chunk


def session(node: object, constants: dict[str, Numbers], names: list[str]) -> Function:
    """Runs one node. Its first input gets the numbers, and any other gets ones."""
    graph = helper.make_graph(
        [node],
        "activation",
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, None, 1]) for name in names],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    runtime = onnxruntime.InferenceSession(model.SerializeToString(), options)

    def run(x: Numbers) -> Numbers:
        x = x.reshape(1, -1, 1)
        feed = {name: np.ones_like(x) for name in names[1:]} | {names[0]: x}
        return runtime.run(None, feed)[0].ravel()

    return run


def operator(name: str) -> Function:
    return session(helper.make_node(name, ["x"], ["y"]), {}, ["x"])


def cell(name: str, weights: list[float], biases: list[float]) -> Function:
    """A step from a state of 1. It gives an LSTM's cell, and the output of any other layer."""
    gates = np.array(weights, np.float32).reshape(1, -1, 1)
    both_biases = np.array([biases + [0] * len(biases)], np.float32)
    constants = {"W": gates, "R": np.zeros_like(gates), "B": both_biases}
    states = ["h", "c"] if name == "LSTM" else ["h"]
    outputs = [""] * len(states) + ["y"]
    node = helper.make_node(name, ["x", "W", "R", "B", "", *states], outputs, hidden_size=1)
    return session(node, constants, ["x", *states])


def in_torch(function: Callable[[torch.Tensor], torch.Tensor]) -> Function:
    return lambda x: function(torch.from_numpy(x)).numpy()


def torch_forget_gate(x: torch.Tensor) -> torch.Tensor:
    """On a CPU, `nn.LSTM` runs in oneDNN, which has its own activations too."""
    lstm = torch.nn.LSTM(1, 1, bias=False).requires_grad_(False)
    lstm.weight_ih_l0.copy_(torch.tensor([[0.0], [1.0], [0.0], [0.0]]))
    lstm.weight_hh_l0.zero_()
    x = x.reshape(1, -1, 1)
    return lstm(x, (torch.ones_like(x), torch.ones_like(x)))[1][1].ravel()


def main() -> None:
    stride = int(sys.argv[1]) if len(sys.argv) > 1 else 64
    torch.set_num_threads(1)
    print(f"PyTorch {torch.__version__}, ONNX Runtime {onnxruntime.__version__}")
    measured = [
        ("PyTorch", "tanh", in_torch(torch.tanh)),
        ("PyTorch", "sigmoid", in_torch(torch.sigmoid)),
        ("PyTorch LSTM", "sigmoid", in_torch(torch_forget_gate)),
        ("ONNX Tanh", "tanh", operator("Tanh")),
        ("ONNX Sigmoid", "sigmoid", operator("Sigmoid")),
        ("ONNX RNN", "tanh", cell("RNN", [1], [0])),
        ("ONNX GRU", "tanh", cell("GRU", [0, 0, 1], [-100, 0, 0])),
        ("ONNX GRU", "sigmoid", cell("GRU", [1, 0, 0], [0, 0, 0])),
        ("ONNX LSTM", "tanh", cell("LSTM", [0, 0, 0, 1], [100, 0, -100, 0])),
        ("ONNX LSTM", "sigmoid", cell("LSTM", [0, 0, 1, 0], [0, 0, 0, 0])),
    ]
    print(f"{'':24}{'error':>10}{'above range':>14}{'below range':>14}")
    for runtime, name, function in measured:
        least = -1.0 if name == "tanh" else 0.0
        error = above = below = 0.0
        for x in inputs(stride):
            y = function(x).astype(np.float64)
            error = max(error, np.abs(y - EXACT[name](x.astype(np.float64))).max())
            above = max(above, y.max() - 1.0)
            below = max(below, least - y.min())
        print(f"{runtime:16}{name:8}{error:10.1e}{above:14.1e}{below:14.1e}")


if __name__ == "__main__":
    main()
