"""Find a Hugging Face model's files, and read its tokenizer and its table of word pieces."""

import json
import os
from collections.abc import Collection
from pathlib import Path

import numpy as np

from .._utils.extras import import_extra
from .._utils.text_files import stream_lines
from .._utils.types import FilePath, Json, State
from ._pieces import piece_ids

# What the table is called in BERT and its kin, XLNet, GPT-2, T5, Llama and ModernBERT.
_TABLE_NAMES = (
    "word_embeddings",
    "word_embedding",
    "wte",
    "shared",
    "embed_tokens",
    "tok_embeddings",
)


def _find(model: FilePath, file_name: str, revision: str | None) -> Path | None:
    """Give a file of a folder or of a model on the Hub, or None if it has no such file."""
    if Path(model).is_dir():
        return path if (path := Path(model, file_name)).is_file() else None
    hub = import_extra("huggingface_hub", "hub")
    errors = import_extra("huggingface_hub.errors", "hub")
    try:
        return Path(hub.hf_hub_download(os.fspath(model), file_name, revision=revision))
    except errors.RemoteEntryNotFoundError:
        return None
    except (
        errors.LocalEntryNotFoundError,
        errors.HFValidationError,
        errors.HfHubHTTPError,
    ) as error:
        # Offline, a file that the model lacks cannot be told from one that was never fetched.
        if isinstance(error, errors.LocalEntryNotFoundError) and any(
            isinstance(hub.try_to_load_from_cache(os.fspath(model), name, revision=revision), str)
            for name in ("model.safetensors", "model.safetensors.index.json")
        ):
            return None
        raise OSError(
            f"{os.fspath(model)!r} is no folder, and could not be fetched from the Hugging Face "
            "Hub. Check the name, which looks like 'google-bert/bert-base-cased', and the network."
        ) from error


def _bert_tokenizer(vocabulary: Path, config: Json) -> Json:
    """Describe a model that has only a vocab.txt as a tokenizer.json would."""
    pieces = [line.rstrip("\n") for line in stream_lines(vocabulary, "utf-8")]
    return {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": config.get("tokenize_chinese_chars", True),
            "strip_accents": config.get("strip_accents"),
            "lowercase": config.get("do_lower_case", True),
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": {
            "type": "WordPiece",
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {piece: index for index, piece in enumerate(pieces)},
        },
    }


def _read_json(path: Path) -> State:
    try:
        return json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{path} is no whole JSON file ({error}). Copy it again.") from None


def _without_stray_piece(tokenizer: Json) -> Json:
    """Make a tokenizer that prepends a space, as Llama's does, strip leading spaces first."""
    # Words are given to it with a space in front, and a second would become a piece of its own.
    normalizer = tokenizer.get("normalizer") or {}
    steps = normalizer.get("normalizers", [normalizer])
    if not any(step.get("type") == "Prepend" for step in steps):
        return tokenizer
    strip = {"type": "Strip", "strip_left": True, "strip_right": False}
    return {**tokenizer, "normalizer": {"type": "Sequence", "normalizers": [strip, *steps]}}


def _read_tokenizer(model: FilePath, revision: str | None) -> Json:
    if path := _find(model, "tokenizer.json", revision):
        return _without_stray_piece(_read_json(path) | {"truncation": None, "padding": None})
    if path := _find(model, "vocab.txt", revision):
        config = _find(model, "tokenizer_config.json", revision)
        return _bert_tokenizer(path, _read_json(config) if config else {})
    raise ValueError(
        f"{os.fspath(model)} has no tokenizer.json or vocab.txt. Save its tokenizer beside it."
    )


def _table_key(model: FilePath, keys: Collection[str]) -> str:
    for name in _TABLE_NAMES:
        for key in keys:
            if key.split(".")[-2:] == [name, "weight"]:
                return key
    raise ValueError(f"{os.fspath(model)} has no table of word pieces. Is it a model of text?")


def _read_table(model: FilePath, revision: str | None) -> np.ndarray:
    """Read a model's table of piece vectors from its safetensors weights."""
    safetensors = import_extra("safetensors", "hub")
    import_extra("ml_dtypes", "hub")  # teaches NumPy bfloat16
    path = _find(model, "model.safetensors", revision)
    if not path and (index := _find(model, "model.safetensors.index.json", revision)):
        files = _read_json(index)["weight_map"]
        path = _find(model, files[_table_key(model, files)], revision)
    if not path:
        raise ValueError(
            f"{os.fspath(model)} has no model.safetensors. Pickled weights are not read: save "
            "the model again with transformers' save_pretrained."
        )
    try:
        with safetensors.safe_open(path, "numpy") as file:
            return file.get_tensor(_table_key(model, file.keys()))
    except safetensors.SafetensorError as error:
        raise ValueError(f"{path} is no whole weights file ({error}). Copy it again.") from None


def read_pieces(model: FilePath, revision: str | None) -> tuple[list[str], np.ndarray, str]:
    """Give a model's pieces, their vectors, and its tokenizer as JSON."""
    tokenizer, table = _read_tokenizer(model, revision), _read_table(model, revision)
    ids = piece_ids(tokenizer)
    if max(ids.values()) >= len(table):
        raise ValueError(
            f"{os.fspath(model)} has {max(ids.values()) + 1:,} pieces but {len(table):,} vectors. "
            "Are its tokenizer and its weights from one model?"
        )
    return list(ids), table[list(ids.values())], json.dumps(tokenizer)
