"""The sentence-transformers encoder: loaded on first use, and from the network only if it is not here yet."""

import atexit
import gc
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from minutestream.errors import ModelError
from minutestream.models.vectors import Vectors

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
PROBES = ("Could you send the report by Friday?", "那就这么定了，下周三上线。")

_WAYS_OUT = (
    "To use a mirror, set HF_ENDPOINT to its address. Or run `minutestream models fetch FOLDER` on a machine that "
    "is online, copy the folder here, and give it as --encoder FOLDER or MINUTESTREAM_ENCODER."
)


class Encoder:
    """`probe_vectors`, where given, is what the model must make of PROBES: a folder's name proves nothing."""

    id = DEFAULT_ENCODER

    def __init__(
        self,
        name_or_folder: str = DEFAULT_ENCODER,
        probe_vectors: Vectors | None = None,
        report: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._name, self._probe_vectors, self._report = name_or_folder, probe_vectors, report

    def encode(self, sentences: Sequence[str]) -> Vectors:
        return _encode(self._model, sentences)

    def fetch(self, folder: Path | None = None) -> None:
        model = self._model
        if folder:
            model.save(str(folder), create_model_card=False)

    @cached_property
    def _model(self) -> "SentenceTransformer":
        is_folder = Path(self._name).is_dir()
        if not is_folder and (Path(self._name).is_absolute() or self._name.startswith(".")):
            raise ModelError(f"the encoder's folder {self._name} does not exist. {_WAYS_OUT}")
        self._report("Loading the encoder")
        try:
            return self._load(local_files_only=True)
        except ModelError:
            if is_folder:
                raise
        self._report(f"Downloading the encoder {self._name}; this is needed once")
        return self._load(local_files_only=False)

    def _load(self, *, local_files_only: bool) -> "SentenceTransformer":
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
        os.environ.setdefault("HF_HUB_VERBOSITY", "error")
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # it calls the hub even for a cached model
        gc.disable()  # these imports make millions of objects, and collecting among them takes seconds
        try:
            from sentence_transformers import SentenceTransformer
            from transformers.utils import logging

            if local_files_only:
                logging.disable_progress_bar()
            else:
                logging.enable_progress_bar()
            model = SentenceTransformer(self._name, device="cpu", local_files_only=local_files_only)
        except Exception as error:  # the hub, its HTTP client and each file parser raise types of their own
            cause = str(error).partition("\n")[0][:200]
            raise ModelError(f"the encoder {self._name} could not be loaded ({cause}). {_WAYS_OUT}") from error
        finally:
            gc.freeze()
            gc.enable()
            atexit.register(gc.unfreeze)  # Triton reports frozen objects as leaks
        if self._probe_vectors is not None and not _agree(_encode(model, PROBES), self._probe_vectors):
            raise ModelError(
                f"{self._name} is not the encoder that the classifiers were trained on, which is {self.id}."
            )
        return model


def _encode(model: "SentenceTransformer", sentences: Sequence[str]) -> Vectors:
    vectors = model.encode(list(sentences), batch_size=16, normalize_embeddings=True, show_progress_bar=False)
    return np.asarray(vectors, dtype=np.float32)


def _agree(vectors: Vectors, expected: Vectors) -> bool:
    return vectors.shape == expected.shape and np.allclose(vectors, expected, atol=0.01)
