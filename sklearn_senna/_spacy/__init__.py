"""Any tagger as a component of a spaCy pipeline. spaCy finds this through an entry point.

Since every user of spaCy then imports it, the rest of the package is imported only on first use.
"""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from spacy.language import Language
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc, SpanGroup
from spacy.training import Example
from spacy.util import filter_spans, minibatch

import sklearn_senna

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

    from .._finding import Finder

_MODEL_FILE = "model.skops"


class SennaComponent:
    """A spaCy component that runs a tagger.

    Spans go to ``doc.ents``, and with their probabilities to ``doc.spans``; tags to ``tag_``.
    """

    def __init__(
        self, model: str, threshold: float | None, spans_key: str, trusted: list[str]
    ) -> None:
        self._name = model
        self._threshold = threshold
        self._spans_key = spans_key
        self._trusted = trusted
        self._model: BaseEstimator | None = None

    # No property: spaCy reads ``model`` while it links a pipeline, before from_disk has run.
    def _loaded(self) -> "BaseEstimator":
        """Load the model on first use, so that a saved pipeline does without the original file."""
        from .._saving.ready import NAMES

        if self._model is None:
            if self._name in NAMES and not os.path.isfile(self._name):
                self._model = sklearn_senna.load_pretrained(self._name)
            else:
                self._model = sklearn_senna.load(self._name, self._trusted)
        return self._model

    def _finder(self) -> "Finder":
        from .._finding import finder_of

        return finder_of(self._loaded(), "model", allows_plain=True)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        annotate = self._add_spans if self._finder().scheme else self._add_tags
        for batch in minibatch(docs, batch_size):
            annotate(batch)
            yield from batch

    def _add_spans(self, docs: list[Doc]) -> None:
        """Add the spans that the model finds in the raw text. Earlier components' entities stay."""
        texts = [doc.text for doc in docs]
        found = sklearn_senna.extract(self._loaded(), texts, threshold=self._threshold)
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
        """Tag spaCy's own tokens, a sentence at a time where it has marked sentences."""
        finder = self._finder()
        runs = (
            run
            for doc in docs
            for run in (doc.sents if doc.has_annotation("SENT_START") else [doc])
        )
        sentences = [[token for token in run if not token.is_space] for run in runs]
        batch = finder.batch_of_sentences(
            [[token.text for token in tokens] for tokens in sentences]
        )
        for tokens, tags in zip(sentences, finder.predict(batch), strict=True):
            for token, tag in zip(tokens, tags, strict=True):
                token.tag_ = str(tag)

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """Give ``nlp.evaluate`` the scores that spaCy's own ``ner`` or ``tagger`` would."""
        if self._finder().scheme:
            return get_ner_prf(examples, **settings)
        return Scorer.score_token_attr(examples, "tag", **settings)

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        from .._saving.files import to_bytes

        return to_bytes(self._loaded())

    def from_bytes(self, data: bytes, exclude: Iterable[str] = ()) -> Self:
        from .._saving.files import from_bytes

        self._model = from_bytes(data, "the spaCy component's model", self._trusted)
        return self

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        sklearn_senna.save(self._loaded(), Path(path, _MODEL_FILE))

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Self:
        self._model = sklearn_senna.load(Path(path, _MODEL_FILE), self._trusted)
        return self


@Language.factory(
    "senna",
    default_config={"model": "en_entities", "threshold": None, "spans_key": None, "trusted": []},
    assigns=["doc.ents", "doc.spans", "token.ent_iob", "token.ent_type"],
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    threshold: float | None,
    spans_key: str | None,
    trusted: list[str],
) -> SennaComponent:
    """Make the component. Its span group has its own name unless ``spans_key`` gives another."""
    return SennaComponent(model, threshold, spans_key or name, trusted)
