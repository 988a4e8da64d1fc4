"""The sentence encoder: loaded on first use, and from the network only if it is not here yet."""

import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol, TypeVar, cast

import numpy as np

from minutestream.errors import ModelError
from minutestream.models.float_model import FloatModel, has_gpu
from minutestream.models.token_table import DEFAULT_ENCODER, REVISION, TokenTable, model_folder, token_table
from minutestream.models.vectors import Vectors
from minutestream.settings import Precision

PROBES = ("Could you send the report by Friday?", "那就这么定了，下周三上线。")
SAME_MODEL = 0.99  # the least cosine with a probe. Rounding to 8 bits leaves 0.998

_WAYS_OUT = (
    "To use a mirror, set HF_ENDPOINT to its address. Or run `minutestream models fetch FOLDER` on a machine that "
    "is online, copy the folder here, and give it as --encoder FOLDER or MINUTESTREAM_ENCODER."
)

Loaded = TypeVar("Loaded")


class Model(Protocol):
    def layers(self, sentences: Sequence[str]) -> Vectors:
        """For each sentence, its tokens pooled in the last layer and in the middle one."""

    def token_sums(self, words: Sequence[str]) -> Vectors: ...

    def save(self, folder: Path) -> None: ...


class Encoder:
    """`source` is a folder or another name to load it from. Only `probe_vectors` prove that it is the same model."""

    def __init__(
        self,
        name: str = DEFAULT_ENCODER,
        source: str | None = None,
        probe_vectors: Vectors | None = None,
        report: Callable[[str], None] = lambda _: None,
        precision: Precision = "auto",
    ) -> None:
        self.id, self._name, self._probe_vectors, self._report = name, source or name, probe_vectors, report
        self._precision = precision
        self._loaded: Model | None = None
        self._table: TokenTable | None = None
        self._loading = threading.Lock()

    def encode(self, sentences: Sequence[str]) -> Vectors:
        """Two unit vectors for each sentence: its meaning, and its manner.

        The manner is the mean of the middle layer. That still tells a request from a report, which the last layer
        was trained to take for paraphrases.
        """
        return _unit(self._model().layers(sentences))

    def look_up(self, words: Sequence[str]) -> Vectors:
        """A unit vector for each word, from the table of tokens alone. It is rough, and thousands of times faster."""
        return _unit(self._model().token_sums(words))

    def token_table(self) -> TokenTable:
        """The default encoder's, which the tagger was tuned on, whichever encoder makes the vectors."""
        with self._loading:
            is_own = self.id == DEFAULT_ENCODER and self._is_folder_or_default()
            name = self._name if is_own else DEFAULT_ENCODER
            self._table = self._table or self._find(name, lambda local: token_table(model_folder(name, local)))
            return self._table

    def fetch(self, folder: Path | None = None) -> None:
        model = self._model()
        self.token_table()
        if folder:
            model.save(folder)

    def _model(self) -> Model:
        with self._loading:
            if not self._loaded:
                self._report("Loading the encoder")
                self._loaded = self._checked(self._find(self._name, self._load))
            return self._loaded

    def _find(self, name: str, load: Callable[[bool], Loaded]) -> Loaded:
        """`load` is told whether to keep to local files."""
        is_folder = _is_path(name)
        if is_folder and not Path(name).is_dir():
            raise ModelError(f"the encoder's folder {name} does not exist. {_WAYS_OUT}")
        quieten_libraries()
        try:
            if not is_folder:
                with suppress(Exception):
                    return load(True)
                self._report(f"Downloading the encoder {name}; this is needed once")
            return load(is_folder)
        except Exception as error:  # the hub, its HTTP client and each file parser raise types of their own
            cause = str(error).partition("\n")[0][:200]
            raise ModelError(f"the encoder {name} could not be loaded ({cause}). {_WAYS_OUT}") from error

    def _load(self, local_files_only: bool) -> Model:
        if not self._runs_in_int8():
            revision = REVISION if self._name == DEFAULT_ENCODER else None
            return FloatModel(self._name, revision, local_files_only=local_files_only)
        from minutestream.models.int8_model import Int8Model

        return Int8Model(model_folder(self._name, local_files_only))

    def _is_folder_or_default(self) -> bool:
        return self._name == DEFAULT_ENCODER or _is_path(self._name)

    def _runs_in_int8(self) -> bool:
        """Only the default model does: others have other layers, and pool them in other ways."""
        is_default = self.id == DEFAULT_ENCODER and self._is_folder_or_default()
        return is_default and (self._precision == "int8" or (self._precision == "auto" and not has_gpu()))

    def _checked(self, model: Model) -> Model:
        if self._probe_vectors is not None and not _agree(_unit(model.layers(PROBES)), self._probe_vectors):
            raise ModelError(
                f"{self._name} is not the encoder that the classifiers were trained on, which is {self.id}. "
                f"To use it, run `python -m training.train CORPORA --encoder {self._name} --out FOLDER` in a checkout "
                "(training/README.md), and give --heads FOLDER."
            )
        return model


def quieten_libraries() -> None:
    """Before they are imported."""
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # it calls the hub even for a cached model
    # Triton serves only GPUs. It is slow to import, and reports frozen objects as leaks.
    sys.modules.setdefault("triton", cast(Any, None))


def _is_path(name: str) -> bool:
    return Path(name).is_dir() or Path(name).is_absolute() or name.startswith(".")


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9), np.float32)


def _agree(vectors: Vectors, expected: Vectors) -> bool:
    return vectors.shape == expected.shape and bool((vectors * expected).sum(axis=-1).min() >= SAME_MODEL)
