"""Read records of tokens with a tag each, as Hugging Face datasets have them.

A layer is a key that holds span tags, such as B-PER. A version is one person's copy of a record.
"""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from ..._utils.messages import brief, warn
from ..._utils.types import Json
from ...exceptions import Argument, InputError, InputWarning, ParameterError, Place, Reader
from ...tags import convert_partial_tags, detect_scheme, tags_to_spans
from ...tags._spelling import is_typed, split_tag
from .._columns import cleaned_tags
from .._sentence_rows import items, paired
from .alignment import document_of_tokens
from .documents import Asked, Document, Mark, Record, as_whole_number, is_list, label_name
from .shapes import is_container
from .tools import doccano_key

_TOKEN_KEY = re.compile(r"(?i)tokens?|words?|tokenized_text|text|sent(ence)?s?")
_TAG_KEYS = ("ner_tags", "tags", "labels", "ner", "label")
# What datasets and transformers write where there is no label.
_UNLABELLED = (-1, -100)
_UNLABELLED_IN_SPACY = "-"
_RECORDS_SEEN = 2000


def _usual_token_keys(fields: Json, text_key: str | None) -> list[Any]:
    if text_key is not None:
        return [text_key] if text_key in fields else []
    return [key for key in fields if _TOKEN_KEY.fullmatch(str(key))]


def sentences_in(fields: Json, text_key: str | None) -> list[list[str]]:
    """Give a record's tokens, where it has a list of them or one list a sentence."""
    for key in _usual_token_keys(fields, text_key):
        if is_list(value := fields[key]) and len(value):
            sentences = value if all(map(is_list, value)) else [value]
            if all(isinstance(token, str) for tokens in sentences for token in tokens):
                return [list(map(str, tokens)) for tokens in sentences]
    return []


def _is_flat(value: Any) -> bool:
    return is_list(value) and not any(map(is_container, value[:1]))


def _may_hold_spans(value: Any) -> bool:
    return is_container(value) and not (_is_flat(value) and len(value))


def _span_layers(records: Sequence[Json]) -> list[Any]:
    """Give the keys that hold span tags in every record, the one with the most spans first."""
    n_inside: Counter[Any] = Counter()
    others = set()
    for key, tags in (item for fields in records for item in fields.items()):
        if _is_flat(tags) and all(split_tag(tag) or str(tag) in ("-", "None") for tag in tags):
            n_inside[key] += sum(tag != "O" for tag in tags)
        elif tags is not None:
            others.add(key)
    return [key for key, count in n_inside.most_common() if count and key not in others]


def _tagged(version: Record, words: list[str], tags: list[Any]) -> Document:
    document = Document(version.where, "", [], sentences=[words], tags=tags, is_reviewed=True)
    return document._replace(fields={"id": version.id})


class TokenRowReader:
    """Turns those of a source's records that have tokens and tags into tagged sentences."""

    def __init__(self, versions: Sequence[Record], asked: Asked, has_spans: bool) -> None:
        self._asked = asked
        self._has_spans = has_spans  # if the source has offsets, tokens need a usual key
        self._layers = _span_layers([version.fields for version in versions[:_RECORDS_SEEN]])
        self._has_warned = bool(asked.label_keys)

    def read(self, version: Record) -> Document | None:
        """Give a record's tagged tokens, or the spans of several layers; None for other records."""
        fields, asked = version.fields, self._asked
        if version.regions is not None or (doccano_key(fields) and not asked.label_keys):
            return None
        token_keys = _usual_token_keys(fields, asked.text_key)
        tag_keys = asked.label_keys or [*_TAG_KEYS, *self._layers]
        tag_key = next((key for key in tag_keys if _is_flat(fields.get(key))), None)
        if tag_key in self._layers and not (self._has_spans or asked.text_key):
            # Beside span tags, any other list may be the tokens.
            token_keys += [key for key in fields if key not in tag_keys]
        tokens = next((fields[key] for key in token_keys if _is_flat(fields.get(key))), None)
        if tokens is None:
            return self._spaced_row(version, _usual_token_keys(fields, asked.text_key), tag_keys)
        if tag_key is None or (len(tokens) and not len(fields[tag_key])):
            has_text = any(isinstance(fields.get(key), str) for key in ("text", "data"))
            if has_text or any(map(_may_hold_spans, fields.values())):
                return None
            raise InputError(
                f"it has tokens, but no list of tags under {' or '.join(map(str, tag_keys))}.",
                *(f"Name one of {brief(list(fields))} with ", Argument("label_key"), "."),
            )
        for position, token in enumerate(tokens):
            if not isinstance(token, str):
                raise ValueError(f"token {position} is {brief(token)}, not text. Make it a str.")
        words = list(map(str, tokens))
        if len(asked.label_keys) > 1:
            return self._joined_layers(version, words)
        self._warn_of_layers(version, tag_key)
        return _tagged(version, words, self._tags(fields, tag_key, len(words)))

    def _spaced_row(
        self, version: Record, text_keys: Sequence[Any], tag_keys: Sequence[Any]
    ) -> Document | None:
        """Read a text of words between spaces, with a list or a text of span tags."""
        fields = version.fields
        if any(str(key).lower() in ("word", "token") for key in text_keys):
            problem = "it holds one token, and no sentence."
            raise ParameterError(problem).advising("For such a table, use ", Reader("csv"), ".")
        text = next((fields[key] for key in text_keys if isinstance(fields[key], str)), None)
        for key in tag_keys if text is not None else ():
            tags: Any = fields.get(key)
            tags = items(tags) if isinstance(tags, str) else tags
            are_tags = _is_flat(tags) and all(map(split_tag, tags))
            if are_tags and ("O" in tags or any(map(is_typed, tags))):
                return _tagged(version, *paired(Place(item=repr(key)), text, tags))
        return None

    def _warn_of_layers(self, version: Record, chosen: Any) -> None:
        others = [key for key in self._layers if key != chosen and "chunk" not in str(key)]
        if others and not self._has_warned:
            self._has_warned = True
            problem = f"there are further layers of tags, {brief(others)}. Only {chosen!r} is read."
            advice = choose_or_join([chosen, *others], others[0])
            warn(InputWarning(problem, *advice, where=Place(item=version.where)))

    def _joined_layers(self, version: Record, words: list[str]) -> Document:
        """Give the spans of all the named layers. A bare ``B`` is named after its key."""
        marks = [
            Mark(start, end, label or key)
            for key in self._asked.label_keys
            for start, end, label in tags_to_spans(self._tags(version.fields, key, len(words)))
        ]
        document = document_of_tokens(version.where, [words], marks)
        return document._replace(is_reviewed=True, fields={"id": version.id})

    def _tags(self, fields: Json, key: Any, n_tokens: int) -> list[Any]:
        tags = fields[key] if is_list(fields.get(key)) else []
        if len(tags) != n_tokens:
            raise ValueError(
                f"it has {n_tokens} tokens but {len(tags)} {key}; give each token one."
            )
        return [self._tag(tag, key) for tag in tags]

    def _tag(self, tag: Any, key: Any) -> str | None:
        number = as_whole_number(tag)
        if tag is None or number in _UNLABELLED:
            return None
        if number is not None and self._asked.label_names is None:
            raise InputError(
                f"{key!r} holds numbers, whose names are not in the rows.",
                *("Pass them in order with ", Argument("label_names")),
                f", as dataset.features[{key!r}].feature.names has them.",
            )
        return label_name(tag, self._asked.label_names)


def choose_or_join(keys: list[Any], example: Any) -> tuple[str | Argument, ...]:
    """Give the advice for a source that has labels under several keys."""
    joined = Argument("label_key", keys[:20])
    return "Choose with, say, ", Argument("label_key", example), ", or join them with ", joined, "."


def rewrite_as_iob2(rows: list[list[Any]]) -> None:
    """Rewrite span tags in place, bare types among them. Plain tags stay as they are."""
    y = [[None if tag == _UNLABELLED_IN_SPACY else tag for tag in row] for row in rows]
    y = cleaned_tags(y)
    if scheme := detect_scheme(y):
        for row, tags in zip(rows, y, strict=True):
            row[:] = convert_partial_tags(tags, "IOB2", scheme)
