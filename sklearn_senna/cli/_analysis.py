"""Run every layer over a batch of texts."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from .._streams import answer_stream
from .._types import Tag
from ..tagging._extraction import documents_of
from ..tags import Span, predicate_samples, tags_to_spans
from ..text._tokenizer import Split, Tokenizer
from ._models import Layer
from ._texts import Text

# A sentence is tagged again for each predicate, so its roles take quadratic time and room.
MOST_TOKENS_FOR_ROLES = 2000
_BATCH_TOKENS = 20_000

Spans = list[tuple[Span, float]]


@dataclass
class Sentence:
    split: Split
    tags: dict[str, Sequence[Tag]] = field(default_factory=dict)
    spans: dict[str, Spans] = field(default_factory=dict)
    frames: list[Spans] | None = None  # each predicate's roles, if some layer finds them

    @property
    def words(self) -> list[str]:
        return self.split.tokens


class Analyser:
    """``finder`` gives the predicates, where a layer finds roles."""

    def __init__(
        self, layers: Sequence[Layer], finder: Layer | None, tokenizer: Tokenizer | None
    ) -> None:
        self._layers = [layer for layer in layers if not layer.finds_roles]
        self._roles = next((layer for layer in layers if layer.finds_roles), None)
        self._finder = finder
        self._tokenizer = tokenizer

    def __call__(self, texts: list[Text]) -> list[list[Sentence]]:
        documents = [[Sentence(split) for split in own] for own in self._split(texts)]
        for document in documents:
            longest = max((len(sentence.words) for sentence in document), default=0)
            if self._roles and longest > MOST_TOKENS_FOR_ROLES:
                raise ValueError(
                    f"a sentence has {longest:,} tokens, and the limit for roles is "
                    f"{MOST_TOKENS_FOR_ROLES:,}. Break it up, or choose a --model such as en_upos."
                )
        sentences = [sentence for document in documents for sentence in document]
        words = documents_of([sentence.split for sentence in own] for own in documents)
        for layer in self._layers:
            X, scheme = layer.stages.with_features(words), layer.tagger.tag_scheme_
            answers = layer.tagger.predict_spans(X) if scheme else layer.tagger.predict(X)
            for sentence, own in zip(sentences, answers, strict=True):
                if scheme:
                    sentence.spans[layer.name] = own
                    own = layer.tagset.written([span for span, _ in own], len(sentence.words))
                sentence.tags[layer.name] = own
        if self._roles and self._finder:
            self._add_roles(sentences, self._finder, self._roles)
        return documents

    def _split(self, texts: list[Text]) -> list[list[Split]]:
        """With no tokenizer, a text is one sentence, already split at spaces."""
        raw = [text.text for text in texts]
        if self._tokenizer:
            return self._tokenizer._sentences(raw)
        return [[split] if split.tokens else [] for split in Tokenizer("whitespace")._split(raw)]

    @staticmethod
    def _add_roles(sentences: list[Sentence], finder: Layer, roles: Layer) -> None:
        found = finder.tagger.predict(
            finder.stages.with_features([sentence.words for sentence in sentences])
        )
        predicates = list(map(tags_to_spans, found))
        samples = (
            sample
            for sentence, own in zip(sentences, predicates, strict=True)
            for predicate in own
            for sample in predicate_samples([sentence.words], [[predicate]])
        )
        frames = answer_stream(
            samples,
            _BATCH_TOKENS,
            lambda X, _: roles.tagger.predict_spans(roles.stages.with_features(X)),
        )
        for sentence, own in zip(sentences, predicates, strict=True):
            sentence.frames = [next(frames) for _ in own]
