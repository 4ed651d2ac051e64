"""Turns the two published networks into the ones that run."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import onnx
import onnxruntime

from app.reader.ocr.int8 import samples
from app.reader.ocr.int8.graph import INPUT, Graph, Step, load
from app.reader.ocr.int8.quantise import Range, quantise, trunk
from app.reader.ocr.strips import Pixels

_PICTURE = (1, 1, "height", "width")
_SCORING_STEPS = 3  # the recogniser ends in a projection, its bias and a softmax


def detector(path: Path) -> bytes:
    """Pixels in; for each, the probability that it lies in the core of a line of text."""
    graph = load(path)
    return _integer_model(graph, samples.pages())


def recogniser(path: Path) -> bytes:
    """A line's pixels in; for every eight columns, the features that letters are scored from."""
    return _integer_model(_without_scoring(path), samples.lines())


def float_detector(path: Path) -> bytes:
    """Like the integer form, but its pixels run from -1 to 1."""
    return load(path).serialise(onnx.TensorProto.FLOAT, _PICTURE)


def float_recogniser(path: Path) -> bytes:
    return _without_scoring(path).serialise(onnx.TensorProto.FLOAT, _PICTURE)


def common_letters(path: Path) -> bytes:
    """Features in; scores for the few hundred letters and signs of Latin text."""
    return _scorer(path, lambda letter: letter <= "ſ" or letter in "ȘșȚțƏə€‘’“”–—•…™†−")


def all_letters(path: Path) -> bytes:
    """Features in; scores for all 18,000 letters, most of them Chinese."""
    return _scorer(path, lambda letter: True)


def _scorer(path: Path, is_wanted: Callable[[str], bool]) -> bytes:
    """Its metadata lists its letters, a line each: first no letter, last a space."""
    graph = load(path)
    project, add_bias, _ = graph.steps[-_SCORING_STEPS:]
    letters = ["", *graph.metadata["character"].rstrip("\n").split("\n"), " "]
    wanted = [index for index, letter in enumerate(letters) if is_wanted(letter)]
    weights = graph.constant(graph.constants[project.inputs[1]][:, wanted])
    bias = graph.constant(graph.constants[add_bias.inputs[1]][wanted])
    graph.steps = [Step("Gemm", [INPUT, weights, bias], "scores")]
    graph.metadata = {"letters": "\n".join(letters[index] for index in wanted)}
    return graph.serialise(onnx.TensorProto.FLOAT, ("frames", "features"))


def _without_scoring(path: Path) -> Graph:
    graph = load(path)
    _accept_any_height(graph)
    del graph.steps[-_SCORING_STEPS:]
    return graph


def _accept_any_height(graph: Graph) -> None:
    """The published model pools exactly the three rows that a 48-pixel line comes down to."""
    index, pool = next((i, s) for i, s in enumerate(graph.steps) if s.op == "AveragePool")
    graph.steps[index : index + 1] = [
        Step("ReduceMean", pool.inputs, "one_row", {"axes": [2]}),
        Step("AveragePool", ["one_row"], pool.output, {"kernel_shape": [1, 2], "strides": [1, 2]}),
    ]


def _integer_model(graph: Graph, pictures: Iterable[Pixels]) -> bytes:
    return quantise(graph, _measure(graph, pictures)).serialise(onnx.TensorProto.UINT8, _PICTURE)


def _measure(graph: Graph, pictures: Iterable[Pixels]) -> dict[str, Range]:
    names = [step.output for step in trunk(graph)]
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(
        graph.serialise(onnx.TensorProto.FLOAT, _PICTURE, names), options, ["CPUExecutionProvider"]
    )
    seen = defaultdict(list)
    for pixels in pictures:
        given = pixels[None, None].astype(np.float32) / 127.5 - 1
        tensors = [given, *session.run(names, {INPUT: given})]
        for name, tensor in zip([INPUT, *names], tensors, strict=True):
            values = tensor.reshape(tensor.shape[1], -1)
            seen[name].append((values.min(axis=1), values.max(axis=1), values.mean(axis=1)))
    ranges = {}
    for name, rows in seen.items():
        lows, highs, means = np.array(rows, np.float64).swapaxes(0, 1)
        ranges[name] = Range(lows.min(axis=0), highs.max(axis=0), means.mean(axis=0))
    return ranges
