"""Run several models over the same raw texts.

A ``Finder`` wraps one task of any tagger. Its ``scheme`` is None where its tags mark no spans.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

from .._encoding.documents import check_texts
from .._estimators.composition import steps_and_tagger
from .._finding import Batch, Finder, TextBatch, checked_wanted, finder_of, finders_by_task
from .._finding.spans import ScoredSpans, TokenSpans
from .._saving.ready import shared_model
from .._utils.streams import answer_stream
from ..classification._answers import class_answers, classifies
from ..exceptions import Argument, InputError
from ..io._analyses.analysis import Analyses
from ..tags import predicate_samples
from ..text._tokenizer import GivenTokenizer, Tokenizer, as_tokenizer

# A sentence is tagged again for each predicate, so its roles take quadratic time and room.
MOST_TOKENS_FOR_ROLES = 2000
_ROLE_BATCH_TOKENS = 20_000
# Keys that the JSON output already uses, so no model may be named after one.
_TAKEN_NAMES = ("text", "start", "end", "sentence", "tokens", "roles")


class Layer(NamedTuple):
    """One model or task of an analyzer."""

    name: str
    kind: str  # "tags", "spans", "roles" or "classes"
    labels: list[Any]  # empty where they are known only once it has answered
    is_multilabel: bool = False


def _kind(finder: Finder) -> str:
    if finder.scheme is None:
        return "tags"
    reads_predicates = finder.encoder is not None and finder.encoder.predicate_input
    return "roles" if reads_predicates and (finder.labels or set()) > {"V"} else "spans"


def _layer(name: str, finder: Finder) -> Layer:
    kind = _kind(finder)
    labels = finder.tagset.classes.tolist() if kind == "tags" else sorted(finder.labels or ())
    return Layer("roles" if kind == "roles" else name, kind, labels)


class Analyzer:
    """Run several models over the same raw texts: tags, entities and semantic roles, or classes.

    The texts are split once, so that all the models speak of the same tokens.
    :func:`~sklearn_senna.io.write_analyses` writes the answers in many formats.

    Parameters
    ----------
    models : fitted estimator, or dict of them by name
        Taggers, or one classifier. A lone tagger is called ``"entities"``, or ``"tag"`` if its tags
        are plain, and a :class:`MultiTaskTagger` counts as its tasks. A model of roles takes its
        predicates from another that marks only ``V`` spans, or else from ``en_predicates``; its
        sentences may have 2,000 tokens.
    tokenizer : Tokenizer or str, optional
        By default the first model's.
    threshold, overlap
        As for :func:`extract`.

    Attributes
    ----------
    layers : list
        For each model its ``name``, its ``labels``, and its ``kind``: ``"tags"``, ``"spans"``,
        ``"roles"`` or ``"classes"``.
    tokenizer : Tokenizer
        What splits the texts.
    n_jobs : int or None
        How many threads the first model may work in.

    Examples
    --------
    >>> from sklearn_senna import load_pretrained
    >>> models = {"upos": load_pretrained("en_upos"), "roles": load_pretrained("en_roles")}
    >>> (analysis,) = Analyzer(models).analyze(["The captain sold her map."])
    >>> analysis.sentences[0].tags["upos"]
    ['DET', 'NOUN', 'VERB', 'PRON', 'NOUN', 'PUNCT']
    >>> [(role.label, role.text) for role in analysis.roles[0]]
    [('ARG0', 'The captain'), ('V', 'sold'), ('ARG1', 'her map')]
    """

    def __init__(
        self,
        models: BaseEstimator | Mapping[str, BaseEstimator],
        *,
        tokenizer: GivenTokenizer = None,
        threshold: float | None = None,
        overlap: str = "likeliest",
    ) -> None:
        named = dict(models) if isinstance(models, Mapping) else {"": models}
        if not named:
            raise ValueError("models is empty; give at least one.")
        self._wanted = checked_wanted(threshold, overlap)
        self._classifier = next(filter(classifies, named.values()), None)
        self._finders: dict[str, Finder] = {}
        self.layers: list[Layer] = []
        if self._classifier is None:
            for name, model in named.items():
                self._add(name, model)
        elif len(named) > 1:
            raise ValueError("a classifier labels whole texts, so it goes with no other model.")
        else:
            last = steps_and_tagger(self._classifier)[1]
            classes, is_multilabel = last.classes_.tolist(), getattr(last, "is_multilabel_", False)
            self.layers.append(Layer("label", "classes", classes, bool(is_multilabel)))
        if threshold and not any(finder.scheme for finder in self._finders.values()):
            raise InputError("the model marks no spans.", "Drop ", Argument("threshold"), ".")
        first = next(iter(self._finders.values()), None)
        self.tokenizer = as_tokenizer(tokenizer or (first.tokenizer if first else Tokenizer()))
        self.n_jobs = first.n_jobs if first else None

    def _add(self, name: str, model: BaseEstimator) -> None:
        for task, finder in finders_by_task(model, name or "the model").items():
            usual = name or ("entities" if finder.scheme else "tag")
            layer = _layer(usual if task is None else str(task), finder)
            if layer.kind == "roles" and layer.name in self._finders:
                raise ValueError("two of the models find semantic roles; give one that does.")
            if layer.kind != "roles" and layer.name in (*self._finders, *_TAKEN_NAMES):
                raise ValueError(f"two columns would be called {layer.name!r}; rename a model.")
            self.layers.append(layer)
            self._finders[layer.name] = finder

    def analyze(self, texts: Iterable[str], *, tokens: bool = True) -> Analyses:
        """Give an :class:`Analysis` of each text.

        Parameters
        ----------
        texts : iterable of str
            They are held in memory together.
        tokens : bool, default=True
            Whether to give the sentences with their tags, or only the spans.

        Returns
        -------
        sequence of Analysis
        """
        analyses = Analyses(check_texts(texts, "texts"))
        if not analyses.texts:
            return analyses
        if self._classifier is not None:
            answers = class_answers(self._classifier, analyses.texts)
            analyses.classes = list(zip(answers.labels, answers.confidence.tolist(), strict=True))
            return analyses
        batch = TextBatch(analyses.texts, self.tokenizer)
        if "roles" in self._finders:
            self._add_roles(analyses, batch)
        for name, finder in self._token_finders():
            if tokens:
                tags, places, spans = finder.tag(batch, self._wanted)
                analyses.columns[name] = tags, places
            else:
                spans = finder.find(batch, self._wanted) if finder.scheme else None
            if spans is not None:
                analyses.entities[name] = batch.entities(spans)
        analyses.splits = batch.splits if tokens else None
        return analyses

    def confidence(self, texts: Iterable[str]) -> np.ndarray:
        """Give, for each text, the log probability that all its answers but the roles are right.

        Parameters
        ----------
        texts : iterable of str
            The texts.

        Returns
        -------
        ndarray of shape (n_texts,)
        """
        texts = check_texts(texts, "texts")
        if self._classifier is not None:
            return np.log(class_answers(self._classifier, texts).confidence)
        batch = TextBatch(texts, self.tokenizer)
        if not (logs := [finder.confidence(batch) for _, finder in self._token_finders()]):
            raise ValueError("texts cannot be ranked by semantic roles; give another model.")
        return np.sum(logs, axis=0)

    def _token_finders(self) -> Iterator[tuple[str, Finder]]:
        """Give the finders that tag each token once, which are all but that of roles."""
        return ((name, finder) for name, finder in self._finders.items() if name != "roles")

    @cached_property
    def _predicate_finder(self) -> Finder:
        given = (finder for finder in self._finders.values() if finder.labels == {"V"})
        return next(given, None) or finder_of(shared_model("en_predicates"))

    def _add_roles(self, analyses: Analyses, batch: Batch) -> None:
        """Find the predicates, tag each one's sentence, and store the roles in ``analyses``."""
        offsets, finder = batch.splits.sentence_offsets, self._finders["roles"]
        if (longest := np.diff(offsets).max(initial=0)) > MOST_TOKENS_FOR_ROLES:
            text = batch.sentence_documents[np.diff(offsets).argmax()]
            place = f"in text {text}, " if len(batch.splits.texts) > 1 else ""
            raise ValueError(
                f"{place}a sentence has {longest:,} tokens, and the limit for roles is "
                f"{MOST_TOKENS_FOR_ROLES:,}. Break it up, or choose a model such as en_upos."
            )
        predicates = self._predicate_finder.predict_spans(batch)
        samples = (
            sample
            for words, pairs in zip(batch.sentences, predicates, strict=True)
            for predicate, _ in pairs
            for sample in predicate_samples([list(words)], [[predicate]])
        )
        by_predicate: list[ScoredSpans] = list(
            answer_stream(
                samples,
                _ROLE_BATCH_TOKENS,
                lambda X, _: finder.predict_spans(finder.batch_of_sentences(X)),
            )
        )
        counts = list(map(len, predicates))
        in_tokens = ([span for span, _ in roles] for roles in by_predicate)
        analyses.roles_by_sentence = _dealt(in_tokens, counts)

        # The same roles in characters. Each predicate's spans count from its sentence's start.
        shifts = np.append(offsets[:-1].repeat(counts), offsets[-1])
        by_text = batch.entities(batch.in_characters(TokenSpans.of(by_predicate, shifts)))
        in_characters = _dealt(chain.from_iterable(by_text), map(len, by_predicate))
        bounds = pairwise(batch.splits.text_offsets.tolist())
        analyses.roles_by_text = _dealt(in_characters, (sum(counts[a:b]) for a, b in bounds))


def _dealt(items: Iterable[Any], counts: Iterable[int]) -> list[list[Any]]:
    """Cut items into lists of these lengths."""
    iterator = iter(items)
    return [list(islice(iterator, count)) for count in counts]
