"""The notes that a model file holds beside the model: the release, the date and any metadata."""

import json
import os
from collections.abc import Mapping
from datetime import UTC, datetime

import numpy as np

from .. import __version__
from .._utils.messages import brief
from .._utils.types import Json

SCHEMA_FILE = "schema.json"  # skops's table of contents
# Stored beside skops's own files in the archive. A reader that does not know it ignores it.
NOTES_FILE = "senna.json"


def _as_json(value: object) -> object:
    if isinstance(value, np.generic | np.ndarray):
        return value.tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise TypeError(f"{brief(value)} is no text, number, list or dict")


def written_notes(metadata: Json | None) -> str:
    """Give the text of the notes for a model that is being saved."""
    if not isinstance(metadata, Mapping | None):
        raise ValueError(f"metadata must be a dict, such as {{'f1': 0.9}}, not {brief(metadata)}.")
    date = datetime.now(UTC).isoformat(timespec="seconds")
    notes = {"version": __version__, "date": date, "metadata": dict(metadata or {})}
    try:
        return json.dumps(notes, default=_as_json)
    except (TypeError, ValueError) as error:
        raise ValueError(f"metadata must be what JSON can hold, but {error}. Use str.") from None
