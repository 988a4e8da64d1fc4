"""BERT's layers as an ONNX graph that multiplies in 8-bit integers. It is made from the model's own weights."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from minutestream.models.vectors import Vectors

WEIGHT_STEPS = 64  # to each side of zero. With more, AVX2's sum of two products would overflow its 16 bits
INPUT_STEPS = 127

_FUSED = "com.microsoft"  # ONNX Runtime's own operators


def bert_graph(weights: Mapping[str, Vectors], config: Mapping[str, Any], *, has_bias: bool = False) -> bytes:
    """From the embedded tokens of sentences of one length, to the last layer's output and the middle one's.

    With `has_bias`, a second input is added to the scores of attention in every layer.
    """
    graph = _Graph(weights, config["layer_norm_eps"], "attention_bias" if has_bias else "")
    layers = [graph.normalised("tokens", "embeddings.LayerNorm")]
    for number in range(config["num_hidden_layers"]):
        layers.append(graph.layer(layers[-1], f"encoder.layer.{number}", config["num_attention_heads"]))
    return graph.serialised("tokens", [layers[-1], layers[len(layers) // 2]])


class _Graph:
    """Each method adds nodes, and returns the name of their result."""

    def __init__(self, weights: Mapping[str, Vectors], epsilon: float, bias: str) -> None:
        self._weights, self._epsilon, self._bias = weights, epsilon, bias
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def normalised(self, rows: str, name: str) -> str:
        scale, shift = (self._constant(self._weights[f"{name}.{part}"]) for part in ("weight", "bias"))
        return self._node("LayerNormalization", rows, scale, shift, epsilon=self._epsilon)

    def layer(self, rows: str, name: str, heads: int) -> str:
        asked = self._linear(rows, *(f"{name}.attention.self.{part}" for part in ("query", "key", "value")))
        attended = self._node("MultiHeadAttention", *asked, "", "", self._bias, num_heads=heads, domain=_FUSED)
        rows = self._added(rows, attended, f"{name}.attention.output")
        widened = self._node("Gelu", *self._linear(rows, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._added(rows, widened, f"{name}.output")

    def serialised(self, source: str, results: list[str]) -> bytes:
        first, *last = (
            helper.make_tensor_value_info(name, TensorProto.FLOAT, [None] * 3) for name in (source, *results)
        )
        bias = [helper.make_tensor_value_info(self._bias, TensorProto.FLOAT, [None] * 4)] if self._bias else []
        graph = helper.make_graph(self._nodes, "bert", [first, *bias], last, self._constants)
        operators = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return bytes(helper.make_model(graph, ir_version=9, opset_imports=operators).SerializeToString())

    def _added(self, rows: str, change: str, name: str) -> str:
        return self.normalised(self._node("Add", *self._linear(change, f"{name}.dense"), rows), f"{name}.LayerNorm")

    def _linear(self, rows: str, *names: str) -> list[str]:
        """Each token is rounded on a scale of its own, so that no vector depends on the rest of its batch."""
        largest = self._node("ReduceMax", self._node("Abs", rows), axes=[-1])
        step, zero = self._constant(np.array(1 / INPUT_STEPS, np.float32)), self._constant(np.array(128, np.uint8))
        rounded = self._node("QuantizeLinear", self._node("Div", rows, largest), step, zero)
        results = []
        for name in names:
            matrix = self._weights[f"{name}.weight"]
            steps = np.abs(matrix).max(axis=1) / WEIGHT_STEPS
            whole = self._constant(np.round(matrix / steps[:, None]).astype(np.int8).T)
            product = self._node(
                "MatMulIntegerToFloat", rounded, whole, step, self._constant(steps), zero, domain=_FUSED
            )
            bias = self._constant(self._weights[f"{name}.bias"])
            results.append(self._node("Add", self._node("Mul", product, largest), bias))
        return results

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(operator, inputs, [name := f"node {len(self._nodes)}"], **attributes))
        return name

    def _constant(self, values: NDArray[Any]) -> str:
        self._constants.append(numpy_helper.from_array(values, name := f"constant {len(self._constants)}"))
        return name
