"""The default encoder on a CPU. ONNX Runtime loads it in a fifth of PyTorch's time, and runs it faster."""

import os
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
import onnxruntime
import orjson
from safetensors import safe_open

from minutestream.models.bert_graph import bert_graph
from minutestream.models.token_table import EMBEDDINGS, token_table
from minutestream.models.vectors import Vectors

MOST_TOKENS = 128  # of a sentence, as the model was trained
BATCH_TOKENS = 256  # more would leave the CPU's cache
PORTION = 500  # sentences


def session_for(graph: bytes) -> onnxruntime.InferenceSession:
    """With one thread. Callers share their batches out, which scales better than several threads on each."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_mem_pattern = 1, False  # it would keep a plan for every shape
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])


class Int8Model:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        file = safe_open(folder / "model.safetensors", "numpy")
        weights = {name: file.get_tensor(name) for name in set(file.keys()) - {EMBEDDINGS}}
        self._places = (
            weights["embeddings.position_embeddings.weight"] + weights["embeddings.token_type_embeddings.weight"][0]
        )
        self._session = session_for(bert_graph(weights, orjson.loads((folder / "config.json").read_bytes())))
        self._table = token_table(folder)
        self._threads = ThreadPoolExecutor(os.cpu_count(), "encoder")

    def layers(self, sentences: Sequence[str]) -> Vectors:
        """A portion at a time, which bounds the memory, and lets a question in between."""
        portions = (sentences[start : start + PORTION] for start in range(0, len(sentences), PORTION))
        return np.concatenate([self._layers(portion) for portion in portions])

    def _layers(self, sentences: Sequence[str]) -> Vectors:
        tokens = [self._tokens(sentence) for sentence in sentences]
        batches = list(_of_one_length(tokens))
        inputs = ({"tokens": self._embedded([tokens[place] for place in batch])} for batch in batches)
        # The threads do nothing else, as each further step would wait for the interpreter's lock.
        outputs = self._threads.map(partial(self._session.run, None), inputs)
        sums = np.concatenate([np.stack(layers, axis=1).sum(axis=2) for layers in outputs])
        return np.asarray(sums[np.argsort(np.concatenate(batches))])

    def token_sums(self, words: Sequence[str]) -> Vectors:
        pieces = self._table.tokenizer.encode_batch_fast(list(words), add_special_tokens=False)
        return np.stack([self._table.embed(piece.ids).sum(axis=0) for piece in pieces])

    def save(self, folder: Path) -> None:
        if folder.resolve() != self._folder.resolve():
            shutil.copytree(self._folder, folder, dirs_exist_ok=True)

    def _tokens(self, sentence: str) -> list[int]:
        *tokens, closing = self._table.tokenizer.encode(sentence.strip()).ids
        return [*tokens[: MOST_TOKENS - 1], closing]

    def _embedded(self, tokens: list[list[int]]) -> Vectors:
        rows = self._table.embed([token for sentence in tokens for token in sentence])
        return np.asarray(rows.reshape(len(tokens), len(tokens[0]), -1) + self._places[: len(tokens[0])])


def _of_one_length(tokens: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """The places of each batch, the longest first. Nothing is padded, so a vector is the same in any company."""
    longest_first = sorted(range(len(tokens)), key=lambda place: -len(tokens[place]))
    for length, group in groupby(longest_first, lambda place: len(tokens[place])):
        places, size = list(group), BATCH_TOKENS // length
        yield from (places[start : start + size] for start in range(0, len(places), size))
