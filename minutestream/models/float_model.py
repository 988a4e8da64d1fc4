"""Any sentence-transformers model, as it was published, and on a GPU where PyTorch finds one."""

import gc
import shutil
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from minutestream.models.vectors import Vectors

BATCH = {"cpu": 16, "cuda": 256}


class FloatModel:
    def __init__(self, source: str, revision: str | None, *, local_files_only: bool) -> None:
        gc.disable()  # these imports make millions of objects, and collecting among them takes seconds
        try:
            from sentence_transformers import SentenceTransformer
            from transformers.utils import logging
        finally:
            gc.freeze()
            gc.enable()
        if local_files_only:
            logging.disable_progress_bar()
        else:
            logging.enable_progress_bar()
        self._device = "cuda" if has_gpu() else "cpu"
        self._model = SentenceTransformer(
            source, device=self._device, revision=revision, local_files_only=local_files_only
        ).eval()
        self._transformer = cast(Any, self._model[0]).auto_model
        self._transformer.config.output_hidden_states = True
        self._lock = threading.Lock()  # its tokenizer is set anew for each call

    def layers(self, sentences: Sequence[str]) -> Vectors:
        import torch
        from sentence_transformers.util import batch_to_device

        order, size, sums = np.argsort([len(sentence) for sentence in sentences]), BATCH[self._device], []
        with self._lock, torch.inference_mode():
            for start in range(0, len(order), size):
                tokens = self._model.preprocess([sentences[place] for place in order[start : start + size]])
                features = self._model(batch_to_device(tokens, self._model.device))
                layers, is_token = features["all_layer_embeddings"], features["attention_mask"][..., None]
                middle = (layers[len(layers) // 2].float() * is_token).sum(dim=1)
                sums.append(torch.stack([features["sentence_embedding"].float(), middle], dim=1))
            return torch.cat(sums).cpu().numpy()[np.argsort(order)]

    def token_sums(self, words: Sequence[str]) -> Vectors:
        table = self._transformer.get_input_embeddings().weight.detach()
        with self._lock:
            pieces = self._model.tokenizer(list(words), add_special_tokens=False)["input_ids"]
        return np.stack([table[ids].sum(dim=0).cpu().numpy() for ids in pieces])

    def save(self, folder: Path) -> None:
        self._model.save(str(folder), create_model_card=False)


def has_gpu() -> bool:
    """PyTorch takes seconds to import, so it is asked only where NVIDIA's driver is installed."""
    if not shutil.which("nvidia-smi"):
        return False
    import torch

    return torch.cuda.is_available()
