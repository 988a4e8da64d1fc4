"""Write a trained network as the package ships it: its layers as an ONNX graph, and the rest as arrays."""

from pathlib import Path

import numpy as np
from safetensors.numpy import save

from minutestream.models.bert_graph import bert_graph
from minutestream.models.tagger.tokens import MOST_SENTENCE_TOKENS
from training.tagger.network import Network


def export(network: Network, folder: Path) -> None:
    weights = {name: values.numpy() for name, values in network.state_dict().items()}
    as_bert = {
        name.replace("layers.", "encoder.layer.").replace("norm.", "embeddings.LayerNorm."): values
        for name, values in weights.items()
    }
    arrays = {name: weights[f"added.{name}"] for name in network.added} | {
        "positions": weights["positions"][: MOST_SENTENCE_TOKENS + 1]
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "tagger.onnx").write_bytes(bert_graph(as_bert, network.config, has_bias=True))
    (folder / "tagger.safetensors").write_bytes(
        save({name: array.astype(np.float16) for name, array in arrays.items()})
    )
