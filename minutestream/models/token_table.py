"""The public encoder's tokenizer and token embeddings. The encoder and the tagger share one copy."""

import threading
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from minutestream.models.vectors import Vectors

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The heads and the tagger were trained on this revision, and stored vectors were made with it.
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
FILES = ["*.json", "model.safetensors"]
EMBEDDINGS = "embeddings.word_embeddings.weight"
ROWS_KEPT = 8192  # embeddings, since reading one from the file is slow

_loading = threading.Lock()


class TokenTable:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        # Four fifths of the file, and mostly of other languages: it stays on disk.
        self._embeddings = safe_open(folder / "model.safetensors", "numpy").get_slice(EMBEDDINGS)
        self._row = lru_cache(ROWS_KEPT)(self._embeddings.__getitem__)
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()

    def embed(self, tokens: Sequence[int]) -> Vectors:
        return np.array([self._row(token) for token in tokens], np.float32).reshape(
            len(tokens), self._embeddings.get_shape()[1]
        )


def model_folder(source: str, local_files_only: bool) -> Path:
    """`source` is a folder, or the name of the default encoder."""
    if Path(source).is_dir():
        return Path(source).resolve()
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(source, revision=REVISION, allow_patterns=FILES, local_files_only=local_files_only))


def token_table(folder: Path) -> TokenTable:
    with _loading:
        return _cached_table(folder)


_cached_table = cache(TokenTable)
