"""`--model local`: fetch a model and llama.cpp once, and run a llama-server for as long as this process lives."""

import asyncio
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import platformdirs
from filelock import FileLock

from minutestream.models.llm.protocol import CallError
from minutestream.tiers import LOCAL, Tier

# Apache-2.0, trained for English and Chinese alike, and published in this format by its makers.
REPOSITORY, FILE = "Qwen/Qwen3-4B-GGUF", "Qwen3-4B-Q4_K_M.gguf"
REVISION = "bc640142c66e1fdd12af0bd68f40445458f3869b"
LLAMA_CPP = "llama.cpp >=9222" if sys.platform == "darwin" else "llama.cpp >=9222 cpu*"
WINDOW = 8192  # a small model writes better on a part of a meeting than on all of it, and a CPU reads that faster
START_SECONDS = 300

# The shell becomes the server. Its child ends the server when our end of the pipe closes, also after kill -9.
_UNTIL_PIPE_CLOSES = 'exec 3<&0; { read _ <&3; kill $$; } & exec "$@"'

Notify = Callable[[str], None]


class Speed(NamedTuple):
    """In tokens a second."""

    reading: float
    writing: float


class LocalServer:
    def __init__(self, tier: Tier, notify: Notify) -> None:
        weights = _default_weights(notify) if tier.model == LOCAL else Path(tier.model).expanduser()
        if not weights.is_file():
            raise CallError("unreachable", f"there is no file {weights}. Write local, or local/FILE.gguf")
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        self.url, self.key = f"http://127.0.0.1:{port}", secrets.token_hex(16)  # other users can reach the port too
        command = [server_program(notify), "--model", str(weights.resolve()), "--host", "127.0.0.1"]
        command += ["--port", str(port), "--ctx-size", str(tier.window or WINDOW), "--parallel", "1"]
        notify(f"Loading {weights.name}")
        self._log = _cache() / "llama-server.log"
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                ["sh", "-c", _UNTIL_PIPE_CLOSES, "sh", *command],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=os.environ | {"LLAMA_API_KEY": self.key},
            )
        try:
            self.speed = self._first_reply()
        except BaseException:
            self.stop()
            raise

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def stop(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _first_reply(self) -> Speed:
        """Wait until the model is loaded, and time it on a few tokens."""
        body = {"prompt": "One, two, three. " * 20, "n_predict": 8, "ignore_eos": True}
        headers, deadline = {"Authorization": f"Bearer {self.key}"}, time.monotonic() + START_SECONDS
        with httpx.Client(base_url=self.url, headers=headers, timeout=START_SECONDS, trust_env=False) as client:
            while self.is_running and time.monotonic() < deadline:
                with suppress(httpx.HTTPError):
                    timings = client.post("/completion", json=body).raise_for_status().json()["timings"]
                    return Speed(timings["prompt_per_second"], timings["predicted_per_second"])
                time.sleep(0.2)
        last = " ".join(self._log.read_text(errors="replace").splitlines()[-2:])
        raise CallError("unreachable", f"llama-server did not start: {last} (see {self._log})")


def server_program(notify: Notify) -> str:
    """The one on the path, which may use a GPU, or else conda-forge's."""
    if found := shutil.which("llama-server"):
        return found
    folder = _cache() / "llama.cpp"
    with FileLock(folder.with_name("llama.cpp.lock")):
        if not (installed := folder / "installed").exists():
            notify("Installing llama.cpp from conda-forge (200 MB, once)")
            try:
                asyncio.run(_install(folder))
            except Exception as error:  # rattler's errors share no narrower base
                raise CallError("unreachable", f"llama.cpp could not be installed: {error}") from error
            installed.touch()
    return str(folder / "bin/llama-server")


async def _install(folder: Path) -> None:
    import rattler

    packages = await rattler.solve(["conda-forge"], [LLAMA_CPP], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, folder, show_progress=sys.stderr.isatty())


def _default_weights(notify: Notify) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils.tqdm import enable_progress_bars

    if isinstance(cached := try_to_load_from_cache(REPOSITORY, FILE, revision=REVISION), str):
        return Path(cached)
    notify(f"Downloading {REPOSITORY} (2.5 GB, once)")
    if "HF_HUB_DISABLE_PROGRESS_BARS" not in os.environ:
        enable_progress_bars()
    try:
        return Path(hf_hub_download(REPOSITORY, FILE, revision=REVISION))
    except (OSError, httpx.HTTPError) as error:
        cause = " ".join(str(error.__cause__ or error).split())[:200]
        advice = "With a model of your own, write --model local/FILE.gguf"
        raise CallError("unreachable", f"{REPOSITORY} could not be downloaded ({cause}). {advice}") from error


def _cache() -> Path:
    return platformdirs.user_cache_path("minutestream", ensure_exists=True)
