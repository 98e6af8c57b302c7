"""Rows of tokens and numbered tags, as Hugging Face datasets have them."""

import json
from collections.abc import Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..._utils.messages import brief
from ..._utils.text_files import unpacked_name
from ..._utils.types import Json
from ...exceptions import Argument, InputError, Place
from ...tags import convert_partial_tags, detect_scheme
from ...tags._spelling import is_typed, split_tag
from .._sentence_rows import items, paired
from .documents import TokenRow, as_whole_number, is_list, named_label
from .keys import doccano_key, opens_with_span

_TOKEN_KEYS = ("tokens", "words", "tokenized_text", "text", "sentence")
_TAG_KEYS = ("ner_tags", "tags", "labels", "ner", "label")
# What datasets and transformers write where there is no label.
_UNLABELLED = (-1, -100)
_UNLABELLED_IN_SPACY = "-"


class TokenRowReader:
    """Turns the rows of one source into tagged sentences."""

    def __init__(
        self,
        source: Any,
        text_key: str | None,
        label_key: str | None,
        label_names: Mapping[int, str] | None,
    ) -> None:
        self._token_keys = _TOKEN_KEYS if text_key is None else (text_key,)
        self._tag_keys = _TAG_KEYS if label_key is None else (label_key,)
        self._may_search = label_key is None
        self._label_names = label_names
        self._source_names = cache(partial(_source_names, source))

    def row(self, record: Any) -> TokenRow | None:
        """Give None for a record of another kind."""
        if not isinstance(record, Mapping) or (self._may_search and doccano_key(record)):
            return None
        tokens = next((record[key] for key in self._token_keys if is_list(record.get(key))), None)
        if tokens is None:
            return self._spaced_row(record)
        key = next((key for key in self._tag_keys if _holds_tags(record.get(key))), None)
        if key is None and self._may_search:
            key = next((key for key, tags in record.items() if _are_span_tags(tags, tokens)), None)
        if key is None and any(map(opens_with_span, record.values())):
            return None
        has_text = any(isinstance(record.get(name), str) for name in ("text", "data"))
        if has_text and (key is None or not len(record[key]) or _holds_dicts(tokens)):
            return None
        if key is None:
            raise InputError(
                f"it has tokens, but no list of tags under {' or '.join(self._tag_keys)}.",
                *(f"Name one of {brief(list(record))} with ", Argument("label_key"), "."),
            )
        if len(tokens) != len(record[key]):
            raise ValueError(
                f"it has {len(tokens)} tokens but {len(record[key])} {key}; give each token one."
            )
        for position, token in enumerate(tokens):
            if not isinstance(token, str):
                raise ValueError(f"token {position} is {brief(token)}, not text. Make it a str.")
        return TokenRow(list(map(str, tokens)), [self._tag(tag, key) for tag in record[key]])

    def _spaced_row(self, record: Json) -> TokenRow | None:
        """Read a text of words between spaces, with a list or a text of span tags."""
        text = next((record[k] for k in self._token_keys if isinstance(record.get(k), str)), None)
        for key in self._tag_keys:
            tags: Any = record.get(key)
            tags = items(tags) if isinstance(tags, str) else tags
            if text is None or not is_list(tags) or not all(map(split_tag, tags)):
                continue
            if "O" in tags or any(map(is_typed, tags)):
                return TokenRow(*paired(Place(item=repr(key)), text, tags))
        return None

    def _tag(self, tag: Any, key: str) -> str | None:
        number = as_whole_number(tag)
        if tag is None or number in _UNLABELLED:
            return None
        if number is None:
            if not isinstance(tag, str) or not tag.strip():
                raise ValueError(f"{brief(tag)} in {key!r} is no tag. Give a name or a number.")
            return str(tag).strip()
        names = self._source_names(key) if self._label_names is None else self._label_names
        if names is None:
            raise InputError(
                f"{key!r} holds numbers, whose names are not in the rows.",
                *("Pass them in order with ", Argument("label_names")),
                f", as dataset.features[{key!r}].feature.names has them.",
            )
        return named_label(number, names)


def _holds_tags(value: Any) -> bool:
    return is_list(value) and not _holds_dicts(value) and not any(map(is_list, value[:1]))


def _are_span_tags(value: Any, tokens: Any) -> bool:
    if value is tokens or not is_list(value) or len(value) != len(tokens) or not len(value):
        return False
    return all(isinstance(tag, str) and (split_tag(tag) or tag == "-") for tag in value)


def _holds_dicts(values: Any) -> bool:
    return any(isinstance(value, Mapping) for value in values[:1])


def _source_names(source: Any, key: str) -> dict[int, str] | None:
    """Find the tags' names in a Dataset's features, or in the info file beside an export."""
    features = getattr(source, "features", None)
    if isinstance(source, Path):
        own = source.name[: len(unpacked_name(source).stem)]
        files = [source.with_name(f"{prefix}dataset_info.json") for prefix in (f"{own}.", "")]
        if info := next(filter(Path.is_file, files), None):
            try:
                features = _field(json.loads(info.read_bytes()), "features")
            except ValueError as error:
                raise ValueError(f"{info} is no JSON ({error}); pass label_names.") from None
    feature = features.get(key) if isinstance(features, Mapping) else None
    inner = feature[0] if isinstance(feature, list) and feature else _field(feature, "feature")
    names = _field(inner, "names")
    if is_list(names) and all(isinstance(name, str) for name in names):
        return dict(enumerate(names))
    return None


def _field(holder: Any, name: str) -> Any:
    return holder.get(name) if isinstance(holder, Mapping) else getattr(holder, name, None)


def rewrite_as_iob2(rows: list[TokenRow]) -> None:
    """Rewrite span tags in place. Plain tags stay as they are."""
    known = [[None if tag == _UNLABELLED_IN_SPACY else tag for tag in row.tags] for row in rows]
    if detect_scheme(known) is None:
        return
    for row, tags in zip(rows, known, strict=True):
        row.tags[:] = convert_partial_tags(tags, "IOB2")
