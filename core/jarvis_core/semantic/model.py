"""The embedding model: one from the Hugging Face hub or from a folder, run by ONNX Runtime."""

import hashlib
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from jarvis_core import settings
from jarvis_core.errors import JarvisError

if TYPE_CHECKING:
    from fastembed import TextEmbedding

_FULL, _QUANTIZED = "onnx/model.onnx", "onnx/model_quantized.onnx"
_ONNX_FILES = (_FULL, "model.onnx", _QUANTIZED)
# Their quantized weights were measured to search as well, also beside vectors from the full ones.
_AS_GOOD_QUANTIZED = ("Xenova/all-MiniLM-L6-v2",)
_REMEDY = (
    "Name a Hugging Face model that has onnx/model.onnx and tokenizer.json, or a folder with "
    "them: `jarvis config model NAME`."
)


class Model:
    def __init__(self, setting: str) -> None:
        self._setting = setting
        is_path = setting.startswith(("/", "~", "."))
        self._folder = Path(setting).expanduser().resolve() if is_path else None
        # Vectors are stored under this name.
        self.name = _fingerprint(self._folder) if self._folder else setting
        self._lock = threading.Lock()
        self._loaded: TextEmbedding | None = None

    def embed(self, texts: list[str], as_query: bool = False) -> list[list[float]]:
        with self._lock:
            self._loaded = self._loaded or self._load()
        run = self._loaded.query_embed if as_query else self._loaded.passage_embed

        def vector_of(text: str) -> list[float]:
            [vector] = run([text])
            return [round(float(number), 5) for number in vector]

        # One text at a time on each core: a batch would be padded to the length of its longest.
        with ThreadPoolExecutor(
            int(os.environ.get("OMP_NUM_THREADS") or 0) or os.cpu_count()
        ) as pool:
            return list(pool.map(vector_of, texts))

    def _load(self) -> "TextEmbedding":
        from fastembed import TextEmbedding

        listed = {each["model"].lower() for each in TextEmbedding.list_supported_models()}
        models = str(settings.cache() / "models")
        try:
            if not self._folder and self._setting.lower() in listed:
                return TextEmbedding(self._setting, models, threads=1)
            if self._folder:
                folder, file = self._folder, _onnx_file(self._folder)
            else:
                folder, file = _download(self._setting, models)
            return TextEmbedding(
                _register(folder, file), models, threads=1, specific_model_path=str(folder)
            )
        except JarvisError:
            raise
        except Exception as error:  # the hub, the tokenizer and ONNX share no narrower class
            cause = str(error).strip().partition("\n")[0].rstrip(".")
            raise JarvisError(
                f'The model "{self._setting}" cannot be loaded: {cause}.', _REMEDY
            ) from None


def chosen() -> Model:
    """The model of this machine's settings. It loads when it first embeds."""
    if find_spec("fastembed") is None:
        raise JarvisError(
            "Semantic search needs an extra that is not installed.",
            "In a checkout of Jarvis, run `pipx install --force '.[semantic]'`, or the same with "
            "`uv tool install` or `pip install`, whichever installed it.",
        )
    return _model(settings.get("model"))


@cache
def _model(setting: str) -> Model:
    return Model(setting)


def _onnx_file(folder: Path) -> str:
    for file in _ONNX_FILES:
        if (folder / file).is_file():
            return file
    raise JarvisError(f"{folder} has no {' or '.join(_ONNX_FILES)}.", _REMEDY)


def _fingerprint(folder: Path) -> str:
    """Names a model in a folder by its content, since its path differs between machines."""
    with (folder / _onnx_file(folder)).open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()[:16]}"


def _download(name: str, models: str) -> tuple[Path, str]:
    """The model's folder, and its ONNX file.

    A model in the cache is used as it is: no search should wait for the network.
    """
    from huggingface_hub import snapshot_download

    best = _QUANTIZED if name in _AS_GOOD_QUANTIZED else _FULL
    wanted = ["*.json", best]
    with suppress(OSError):
        folder = Path(
            snapshot_download(name, cache_dir=models, allow_patterns=wanted, local_files_only=True)
        )
        for file in (best, _FULL):
            if (folder / file).exists() and (folder / "tokenizer.json").exists():
                return folder, file
    folder = Path(snapshot_download(name, cache_dir=models, allow_patterns=wanted))
    return folder, _onnx_file(folder)


@cache
def _register(folder: Path, file: str) -> str:
    """Describe a folder's model to fastembed, and return the name under which it is known."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    pooling = settings.read_json(folder / "1_Pooling" / "config.json")
    TextEmbedding.add_custom_model(
        str(folder / file),
        PoolingType.CLS if pooling.get("pooling_mode_cls_token") else PoolingType.MEAN,
        normalization=True,
        sources=ModelSource(hf=folder.name),
        dim=settings.read_json(folder / "config.json").get("hidden_size", 0),
        model_file=file,
    )
    return str(folder / file)
