"""The names that Hugging Face keeps for numbered labels, in what it calls a dataset's features."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .._utils.messages import file_error
from .._utils.text_files import unpacked_name
from ..exceptions import Argument
from ._parquet import is_parquet, parquet_features


def _part(feature: Any, name: str) -> Any:
    """Give an attribute of a feature, which is an object in memory and a dict in a file."""
    return feature.get(name) if isinstance(feature, Mapping) else getattr(feature, name, None)


def features_of(source: Any) -> Any:
    """Give the features of a Dataset, of a Parquet file, or in the info file beside an export."""
    if not isinstance(source, Path):
        return getattr(source, "features", None)
    if is_parquet(source) and (features := parquet_features(source)):
        return features
    stem = source.name[: len(unpacked_name(source).stem)]
    files = [source.with_name(f"{prefix}dataset_info.json") for prefix in (f"{stem}.", "")]
    if (info := next(filter(Path.is_file, files), None)) is None:
        return None
    try:
        return _part(json.loads(info.read_bytes()), "features")
    except ValueError as error:
        advice = "Mend it, or pass ", Argument("label_names"), "."
        raise file_error(info, f"this is no JSON ({error}).", *advice) from None


def with_label_names(value: Any, feature: Any) -> Any:
    """Give a row, or any part of one, with names for its numbered labels and None for -1."""
    if feature is None:
        return value
    if isinstance(value, int | np.integer):
        if not isinstance(names := _part(feature, "names"), list):
            return value
        return None if value == -1 else names[value] if 0 <= value < len(names) else value
    inner = feature[0] if isinstance(feature, list) and feature else _part(feature, "feature")
    if isinstance(value, list | np.ndarray):
        # A sequence of dicts is stored as a dict of lists, so that its features may be here.
        return [with_label_names(member, inner or feature) for member in value]
    if isinstance(value, Mapping) and isinstance(fields := inner or feature, Mapping):
        return {key: with_label_names(member, fields.get(key)) for key, member in value.items()}
    return value
