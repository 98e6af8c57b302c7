"""Describe a model file without loading the model.

The file is a skops zip archive. Its table of contents is a JSON tree with a "node" for each saved
object, which holds its ``__class__``, its kind (``__loader__``) and its ``content``.
"""

import io
import json
import os
import zipfile
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np

from .._utils.text_files import check_expansion
from .._utils.types import FilePath, Json, State
from ..tags._spelling import span_labels
from .notes import NOTES_FILE, SCHEMA_FILE
from .ready import NAMES, model_file

_MAX_ITEMS = 20  # of a parameter's items
_MAX_DEPTH = 6


def _read_notes(archive: zipfile.ZipFile) -> State:
    if NOTES_FILE not in archive.namelist():
        date = datetime(*archive.getinfo(SCHEMA_FILE).date_time).isoformat()
        return {"version": None, "date": date, "metadata": {}}
    notes = json.loads(archive.read(NOTES_FILE))
    return {name: notes[name] for name in ("version", "date", "metadata")}


def _state(node: Json) -> Json:
    """Give an object's attributes, as nodes."""
    content = node.get("content")
    if node.get("__loader__") == "ObjectNode" and isinstance(content, dict):
        return content["content"] if content.get("__loader__") == "DictNode" else {}
    return {}


def _steps(node: Json) -> Iterator[Json]:
    """Give the estimators of a pipeline, or the only one, unwrapping searches and frozen ones."""
    state = _state(node)
    if "steps" in state:
        for pair in state["steps"]["content"]:
            yield from _steps(pair["content"][1])
    elif "best_estimator_" in state:
        yield from _steps(state["best_estimator_"])
    elif node["__class__"] == "FrozenEstimator":
        yield from _steps(state["estimator"])
    else:
        yield node


class _Contents:
    """Reads the nodes of skops's table of contents."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def value(self, node: Json | None, max_items: int | None = None, depth: int = 0) -> Any:
        """Give plain data as it is, and anything else by its name."""
        if node is None:
            return None
        loader, content = node["__loader__"], node.get("content")
        if loader == "JsonNode":
            return json.loads(node["content"])
        if depth > _MAX_DEPTH:
            return "..."
        if loader == "DictNode" and isinstance(content, dict):
            if content.keys() == {"utf8", "lengths"}:  # strings that were packed
                return f"<{len(self.value(content['lengths'])):,} items>"
            return {key: self.value(child, max_items, depth + 1) for key, child in content.items()}
        if loader == "NdArrayNode" and node["type"] == "numpy":
            array = np.load(io.BytesIO(self._archive.read(node["file"])), allow_pickle=False)
            return (
                f"<{array.size:,} items>"
                if max_items and array.size > max_items
                else array.tolist()
            )
        if isinstance(content, list):
            if max_items and len(content) > max_items:
                return f"<{len(content):,} items>"
            return [self.value(child, max_items, depth + 1) for child in content]
        return (
            node["__class__"]
            if loader == "ObjectNode"
            else f"{node['__module__']}.{node['__class__']}"
        )

    def parameters(self, node: Json) -> State:
        return {
            name: self.value(child, _MAX_ITEMS)
            for name, child in _state(node).items()
            if "_" not in (name[0], name[-1]) and name != "format_version"
        }

    def labels(self, node: Json) -> list[Any] | None:
        """Give the types of a tagger's spans, or else the classes."""
        state = _state(node)
        if node["__class__"] == "RuleTagger":
            named = (self.value(state[key], 1) or () for key in ("terms", "patterns"))
            *_, inner = _steps(state["tagger"])
            return sorted(
                {*(self.labels(inner) or ()), *(name for rules in named for name in rules)}
            )
        classes, scheme = self.value(state.get("classes_")), self.value(state.get("tag_scheme_"))
        return classes if scheme in (None, "spans") else sorted(span_labels(classes, scheme))

    def summary(self, root: Json) -> State:
        steps = list(_steps(root))
        state = _state(steps[-1])

        def attribute(name: str) -> Any:
            return self.value(state.get(name))

        sizes = {unit: attribute(f"n_training_{unit}_") for unit in ("samples", "tokens")}
        scores = {
            "validation": attribute("best_validation_score_"),
            "agreement": attribute("agreement_"),
            "cross_validation": self.value(_state(root).get("best_score_")),
        }
        return {
            "estimator": steps[-1]["__class__"],
            "labels": self.labels(steps[-1]),
            "classes": attribute("classes_"),
            "tag_scheme": attribute("tag_scheme_"),
            "parameters": self.parameters(steps[-1]),
            "steps": [
                {"estimator": step["__class__"], "parameters": self.parameters(step)}
                for step in steps[:-1]
            ],
            "training_data": {unit: n for unit, n in sizes.items() if n is not None},
            "epochs": attribute("n_iter_"),
            "scores": {name: score for name, score in scores.items() if score is not None},
            "format_version": attribute("format_version"),
        }


def describe(path: FilePath, key: str | None = None) -> State:
    """Say what a model file holds. No code from it is run, and nothing need be trusted.

    Parameters
    ----------
    path : str or path-like
        A file that :func:`save` wrote, or a ready model's name where no file has that name. A file
        from an earlier release gives what it has.
    key : str, optional
        Which model, if a dict of them was saved.

    Returns
    -------
    dict
        ``"estimator"``, ``"parameters"`` and ``"format_version"`` of the model that answers, and
        the ``"steps"`` before it in a pipeline. Its ``"labels"``, which for a tagger of spans are
        their types; its ``"classes"`` and ``"tag_scheme"``. The size of its ``"training_data"``,
        its ``"epochs"``, and the ``"scores"`` that training measured. The package's ``"version"``,
        the ``"date"`` of saving, the file's ``"bytes"``, and your own ``"metadata"``. What is not
        known is None or empty.

    Examples
    --------
    >>> describe("en_entities")["labels"]
    ['LOC', 'ORG', 'PER']
    """
    if isinstance(path, str) and path in NAMES and not os.path.isfile(path):
        key = path
        path = model_file(key)
    size = os.path.getsize(path)
    try:
        with zipfile.ZipFile(path) as archive:
            check_expansion(path, size, sum(part.file_size for part in archive.infolist()))
            root = json.loads(archive.read(SCHEMA_FILE))
            notes, contents = _read_notes(archive), _Contents(archive)
            keys = list(root["content"]) if root.get("__loader__") == "DictNode" else []
            try:
                summary = contents.summary(root["content"][key] if key in keys else root)
            except (LookupError, TypeError):
                if notes["version"] is None:
                    raise
                # The file is ours and whole, but skops has changed how it lays out a model.
                summary = contents.summary({"__class__": None})
    except Exception as error:  # a damaged file can be wrong anywhere
        raise ValueError(
            f"{os.fspath(path)} is cut short, damaged or no model file ({error!r}). Copy it again. "
            "A pickle cannot be described without running it."
        ) from error
    if key is not None and key not in keys:
        raise ValueError(f"{os.fspath(path)} holds no model {key!r}; its keys are {keys}.")
    return {**summary, "bytes": size, **notes}
