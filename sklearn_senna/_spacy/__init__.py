"""Any tagger as a component of a spaCy pipeline. spaCy finds this through an entry point.

Since every user of spaCy then imports it, the rest of the package is imported only on first use.
"""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Self

from spacy.language import Language
from spacy.tokens import Doc, SpanGroup
from spacy.util import filter_spans, minibatch

import sklearn_senna

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

_MODEL_FILE = "model.skops"


class SennaComponent:
    """Spans go to ``doc.ents``, and with their probabilities to ``doc.spans``; tags to ``tag_``."""

    def __init__(
        self, model: str, threshold: float | None, spans_key: str, trusted: list[str]
    ) -> None:
        self._name = model
        self._threshold = threshold
        self._spans_key = spans_key
        self._trusted = trusted
        self._model: BaseEstimator | None = None

    @property
    def model(self) -> "BaseEstimator":
        """Loaded late, so that a saved pipeline does without the file that it was made from."""
        from .._saving.ready import NAMES

        if self._model is None:
            if self._name in NAMES and not os.path.isfile(self._name):
                self._model = sklearn_senna.load_pretrained(self._name)
            else:
                self._model = sklearn_senna.load(self._name, self._trusted)
        return self._model

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        from .._estimators.composition import fitted_tagger

        has_spans = fitted_tagger(self.model, "model").tag_scheme_ is not None
        for batch in minibatch(docs, batch_size):
            if has_spans:
                self._add_spans(batch)
            else:
                self._add_tags(batch)
            yield from batch

    def _add_spans(self, docs: list[Doc]) -> None:
        """The model splits the raw text itself. Earlier components' entities stay."""
        found = sklearn_senna.extract(self.model, [d.text for d in docs], threshold=self._threshold)
        for doc, entities in zip(docs, found, strict=True):
            group = SpanGroup(doc, name=self._spans_key, attrs={"scores": []})
            for start, end, label, _, probability in entities:
                if span := doc.char_span(start, end, label, alignment_mode="expand"):
                    group.append(span)
                    group.attrs["scores"].append(probability)
            doc.spans[self._spans_key] = group
            free = [span for span in group if not any(token.ent_type for token in span)]
            doc.set_ents([*doc.ents, *filter_spans(free)])

    def _add_tags(self, docs: list[Doc]) -> None:
        from ..tagging._extraction import Stages

        stages = Stages.of(self.model)
        runs = (
            run
            for doc in docs
            for run in (doc.sents if doc.has_annotation("SENT_START") else [doc])
        )
        sentences = [[token for token in run if not token.is_space] for run in runs]
        X = stages.with_features([[token.text for token in tokens] for tokens in sentences])
        for tokens, tags in zip(sentences, stages.last.predict(X), strict=True):
            for token, tag in zip(tokens, tags, strict=True):
                token.tag_ = str(tag)

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        sklearn_senna.save(self.model, Path(path, _MODEL_FILE))

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Self:
        self._model = sklearn_senna.load(Path(path, _MODEL_FILE), self._trusted)
        return self


@Language.factory(
    "senna",
    default_config={"model": "en_entities", "threshold": None, "spans_key": "senna", "trusted": []},
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    threshold: float | None,
    spans_key: str,
    trusted: list[str],
) -> SennaComponent:
    return SennaComponent(model, threshold, spans_key, trusted)
