"""Make tasks: the JSON objects, each a text with its labels, that labelling tools import."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from ..._encoding.patterns import token_extents
from ..._utils.types import Json
from ...exceptions import Argument, InputError
from ...tags import Entity
from .alignment import pieces_between
from .documents import CODE_POINTS, UTF16
from .offsets import utf16_counter

# What each tool's offsets count.
UNITS = {"doccano": UTF16, "label_studio": CODE_POINTS, "prodigy": CODE_POINTS}


@dataclass(frozen=True)
class TaskWriter:
    """Makes the tasks that one tool imports. The fields are ``write_annotations``' arguments."""

    format: str
    offsets: str = "auto"
    text_key: str = "text"
    label_key: str = "label"
    to_name: str = "text"
    model_version: str = "sklearn_senna"
    score_key: str = "score"
    is_gold: bool = False  # whether people, and not a model, chose the spans

    def task(
        self, text: str, entities: Sequence[Entity], fields: Json, score: float | None = None
    ) -> Json:
        """Make the task of one text, with its entities as pre-labels."""
        unit = UNITS[self.format] if self.offsets == "auto" else self.offsets
        count = utf16_counter(text) if unit == UTF16 else int
        counted = [e._replace(start=count(e.start), end=count(e.end)) for e in entities]
        fields = self._with_text(fields, text)
        if self.format == "doccano":
            spans = {self.label_key: [entity[:3] for entity in counted]}
            return self._with(fields, spans if score is None else spans | {self.score_key: score})
        if self.format == "prodigy":
            return self._for_prodigy(text, entities, fields, score)
        results = [
            self._result(f"span{index}", "labels", start=start, end=end, text=quote, labels=[label])
            | {"score": probability}
            for index, (start, end, label, quote, probability) in enumerate(counted)
        ]
        if score is None and entities:
            score = min(entity.probability for entity in entities)
        return self._for_label_studio(fields, results, score)

    def _with_text(self, fields: Json, text: str) -> Json:
        """Put the text under the key where the tool looks for it."""
        is_there = fields.get(self.text_key) == text
        return fields if is_there else self._with(fields, {self.text_key: text})

    def task_of_classes(self, text: str, fields: Json, classes: list[str], score: float) -> Json:
        fields = self._with_text(fields, text)
        if self.format == "doccano":
            return self._with(fields, {self.label_key: classes, self.score_key: score})
        if self.format == "prodigy":
            return self._with(self._with_meta(fields, score), {"accept": classes})
        result = self._result("choices", "choices", choices=classes)
        return self._for_label_studio(fields, [result] if classes else [], score)

    def _result(self, name: str, kind: str, **value: object) -> dict[str, object]:
        names = {"id": name, "from_name": self.label_key, "to_name": self.to_name}
        return {**names, "type": kind, "value": value}

    def _for_label_studio(self, fields: Json, results: Sequence[Json], score: float | None) -> Json:
        """Make Label Studio's task. It numbers tasks anew, but an id among the data comes back."""
        scores = {} if score is None else {"score": score}
        prediction = {"model_version": self.model_version, **scores, "result": results}
        task = {"id": fields["id"]} if type(fields.get("id")) is int else {}
        task |= {"data": fields, "predictions": [prediction]}
        return task | {"annotations": [{"result": results}]} if self.is_gold else task

    def _with_meta(self, fields: Json, score: float | None) -> Json:
        """Put the score under "meta", which Prodigy shows."""
        if score is None:
            return fields
        if isinstance(meta := fields.get("meta", {}), Mapping):
            return {**fields, "meta": self._with(meta, {self.score_key: score})}
        return self._with(fields, {self.score_key: score})

    def _for_prodigy(
        self, text: str, entities: Sequence[Entity], fields: Json, score: float | None
    ) -> Json:
        """Make Prodigy's task, with tokens that no span cuts, since it would refuse such a span."""
        edges = (edge for entity in entities for edge in entity[:2])
        tokens = list(chain.from_iterable(pieces_between(token_extents(text, "words"), edges)))
        starts = [start for start, _ in tokens]
        spans = [
            {"start": start, "end": end, "label": label}
            | {"token_start": bisect_left(starts, start), "token_end": bisect_left(starts, end) - 1}
            for start, end, label, _, _ in entities
        ]
        listed = [
            {"text": text[a:b], "start": a, "end": b, "id": index, "ws": text[b : b + 1].isspace()}
            for index, (a, b) in enumerate(tokens)
        ]
        added: dict[str, object] = {} if fields.get("text") == text else {"text": text}
        added |= {"tokens": listed, "spans": spans} | ({"answer": "accept"} if self.is_gold else {})
        return self._with(self._with_meta(fields, score), added)

    def _with(self, fields: Json, added: Json) -> dict[str, object]:
        """Add fields, and refuse to overwrite one."""
        if taken := fields.keys() & added.keys():
            name = min(taken)
            problem = f"it has a field {name!r} already, which the task needs for itself."
            if option := {self.label_key: "label_key", self.score_key: "prefix"}.get(name):
                raise InputError(problem, "Rename it, or give ", Argument(option), ".")
            raise InputError(problem, "Rename it.")
        return {**fields, **added}


def file_parts(format: str) -> tuple[str, str, str]:
    """Give what stands before the tasks, between two, and after them."""
    return ("[\n", ",\n", "\n]\n") if format == "label_studio" else ("", "\n", "\n")
