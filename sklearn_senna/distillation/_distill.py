"""Train a fast student on a slow teacher's answers."""

import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator

from .._encoding.sentences import Tokens, is_sequence
from .._encoding.tagset import TagSet
from .._estimators.base import RANDOM_STATE, new_rng
from .._estimators.composition import steps_and_tagger
from .._finding import finder_of
from .._utils.messages import counted, warn
from .._utils.parameters import N_JOBS, STRING, check_argument, one_of
from .._utils.types import Document, FilePath, Labels, Seed, Sentences
from ..exceptions import InputWarning
from ..tagging import SpanTagger
from ..tagging._fitting.corpus import Corpus, SpanCorpus, corpus_type
from ..tags import detect_scheme
from ..tags._span_lists import SPANS, holds_spans
from ..tags._spelling import join_tag, span_labels, tag_counts
from ._cache import AnswerFolder, folder_in_cache
from ._labelling import label
from ._student import Example, choose_ready_words, default_student, fit_student, unfitted_student
from ._term_lists import beyond_the_list
from ._text import StoredText

# What is held out to measure agreement: this share of the sentences, and no more than so many.
_HELD_SHARE, _MOST_HELD = 0.05, 500
_LANGUAGE_SENTENCES = 2000  # so many show the text's language


def _students_tags(teacher: TagSet, true: Corpus | None) -> TagSet:
    """Give the student's tags: in the scheme and spelling of the true ones, if there are any."""
    if teacher.scheme == SPANS:
        teacher = TagSet("IOB2", [join_tag("S", str(label)) for label in teacher.tags])
    if true is None:
        return teacher
    if teacher.scheme is None:
        tagset = TagSet.learn(true.tags, "plain")
    elif tag_counts(true.tags).keys() == {"O"}:
        return teacher
    else:
        tagset = TagSet.learn(true.tags, detect_scheme(true.tags) or teacher.scheme)
    if teacher.tags:
        true.warn_of_unknown_labels(teacher)
    return tagset


class _Taught:
    """Iterates from disk over the teacher's labelled sentences, setting a few aside in ``held``."""

    def __init__(self, text: StoredText, folder: AnswerFolder, tagset: TagSet) -> None:
        self._text = text
        self._folder = folder
        self._tagset = tagset
        n_sentences = sum(stored.n_sentences for stored in text.batches)
        self._held_share = min(_HELD_SHARE, _MOST_HELD / n_sentences)
        self.held: list[Example] = []
        self.n_overlapping = self.n_unanswered = 0

    def __iter__(self) -> Iterator[Example]:
        self.held, self.n_overlapping, self.n_unanswered = [], 0, 0
        for stored in self._text.batches:
            batch, answers = self._text.read(stored), self._folder.read(stored)
            if answers is None:
                raise OSError("a file of the teacher's answers has gone from the cache. Run again.")
            self.n_overlapping += int(answers.targets.n_overlapping)
            self.n_unanswered += len(answers.unanswered)
            tags = answers.targets.by_sentence(batch.splits.sentence_offsets, self._tagset)
            examples = map(Example, batch.sentences, tags)
            texts = Tokens(batch.sentences, "word").texts()
            is_unanswered = np.isin(batch.sentence_documents, answers.unanswered)
            for words, example, is_left_out in zip(texts, examples, is_unanswered, strict=True):
                if is_left_out or not words:
                    continue
                # Chosen by a hash of the words, so that a sentence's repeats are held out with it.
                if zlib.crc32(ascii(words).encode()) < self._held_share * 2**32:
                    self.held.append(example)
                else:
                    yield example


def _mark_something(examples: Iterable[Example], scheme: str | None) -> bool:
    """Tell whether any example has a span, or with plain tags any token."""
    by_sentence: Iterator[Any] = (example.tags for example in examples)
    if scheme is None or scheme == SPANS:
        return any(map(len, by_sentence))
    return any(span_labels(tag_counts([tags]), scheme) for tags in by_sentence)


def _agreement(student: BaseEstimator, held: list[Example]) -> float:
    """Score the student against the teacher's answers for the held-out sentences."""
    finder = finder_of(student, allows_plain=True)
    tags: list[Any] = [example.tags for example in held]
    X = [example.sentence for example in held]
    corpus = corpus_type(tags, finder.scheme).checked(X, tags, None, None, "")
    return corpus.score_of(finder.predict(finder.batch_of_sentences(X)), finder.tagset)


def distill(
    teacher: BaseEstimator,
    unlabelled: Iterable[Document],
    *,
    student: BaseEstimator | None = None,
    X: Sentences | None = None,
    y: Labels | None = None,
    cache: FilePath | None = None,
    teacher_name: str | None = None,
    n_jobs: int | None = None,
    random_state: Seed = None,
    verbose: bool = False,
) -> BaseEstimator:
    """Let a slow tagger label some text, and train a fast one on its answers.

    The student learns from the teacher's probabilities, and from any true tags. It predicts
    without the teacher and without PyTorch. The text and the answers wait on disk, so they may be
    larger than the memory. :doc:`/guide/few_labels` shows what to expect.

    Parameters
    ----------
    teacher : fitted tagger
        Any tagger of one task, such as a :class:`HubTagger`, a :class:`FunctionTagger`, an
        ensemble, or a ``Pipeline`` with a :class:`TransformerFeature`. It is not changed. The
        student of a list of terms learns to find others like them.
    unlabelled : iterable of str, or of lists of tokens
        Raw texts or sentences, such as an :class:`~sklearn_senna.io.TextCorpus`; it is read once.
        Raw texts are split by the student's tokenizer, which by default is the teacher's.
    student : tagger, optional
        It is cloned. It may be a ``Pipeline`` of features, which are fitted on the first 20,000
        sentences. By default a :class:`SennaTagger` with ``context="auto"``: each raw text is a
        document. It is a :class:`SpanTagger` if the teacher is one, or ``y`` holds lists of spans.
        The student of a Hub model or an :class:`LLMTagger` has a table of word pieces, and the
        ready models' table of words for the text's language.
    X, y : sequence of sentences, and their tags, optional
        True tags to learn from as well. The student then answers in their scheme.
    cache : str or path-like, optional
        A folder that keeps the teacher's answers as they come, so that a run that was stopped goes
        on from there. Answers are used again only for the same text and the same teacher, by its
        parameters and weights. One that runs your code is also asked again about up to 32 of the
        texts, and labels all anew if an answer differs.
    teacher_name : str, optional
        Your name for this version of your code. With it, cached answers are trusted without asking
        again, so change it when the code changes. Give one if the answers vary by chance.
    n_jobs : int, optional
        How many processes label at once, each with its own copy of the teacher. Under
        ``joblib.parallel_config(backend="dask")`` they are a cluster's workers.
    random_state : int, RandomState or None, default=None
        Seeds the student, unless it has a seed of its own.
    verbose : bool, default=False
        Whether to show progress, the time left and the agreement on standard error.

    Returns
    -------
    tagger
        The fitted student. Its tagger's ``agreement_`` is its score against the teacher's tags on
        sentences that it was not trained on, at most 500; None if there were too few to tell.

    Examples
    --------
    >>> import re
    >>> from sklearn_senna import FunctionTagger
    >>> def years(texts):
    ...     return [[(*m.span(), "YEAR") for m in re.finditer(r"\\d{4}", text)] for text in texts]
    >>> texts = [f"In {1800 + n}, {n} boats sailed." for n in range(200)]
    >>> student = distill(FunctionTagger(years), texts, random_state=0)
    >>> student.predict([["In", "2031", ",", "7", "boats"]])[0], student.agreement_
    (['O', 'B-YEAR', 'O', 'O', 'O'], 1.0)
    """
    check_argument("teacher_name", teacher_name, one_of(None) | STRING)
    check_argument("n_jobs", n_jobs, N_JOBS)
    check_argument("random_state", random_state, RANDOM_STATE)
    if (X is None) != (y is None):
        raise ValueError("X and y go together; pass both or neither.")
    finder, rng = finder_of(teacher, "teacher", allows_plain=True), new_rng(random_state)
    y = list(y) if y is not None and is_sequence(y) else y
    if student is None:
        student = default_student(teacher, is_sequence(y) and holds_spans(y or ()))
    student, tokenizer = unfitted_student(student, finder.tokenizer, rng)
    as_spans = isinstance(steps_and_tagger(student)[1], SpanTagger)
    kind = SpanCorpus if as_spans else Corpus
    true = None if X is None or y is None else kind.checked(X, y, None, None, "word")
    tagset = finder.tagset
    if not as_spans:
        tagset = _students_tags(tagset, true)
    elif tagset.scheme is None:
        raise ValueError("the teacher's tags are plain and mark no spans; teach a SennaTagger.")
    elif true and tagset.tags:
        true.warn_of_unknown_labels(tagset)
    with tempfile.TemporaryFile() as file, tempfile.TemporaryDirectory() as scratch:
        text = StoredText(file, unlabelled, tokenizer)
        if cache is None:
            folder = AnswerFolder(Path(scratch), as_spans)
        else:
            folder = folder_in_cache(cache, teacher, teacher_name, text, as_spans)
        label(teacher, text, folder, cache, n_jobs, verbose)
        taught = _Taught(text, folder, tagset)
        given = [] if true is None else list(map(Example, true.sentences, true.tags))
        opening = [example.sentence for example in islice(taught, _LANGUAGE_SENTENCES)]
        choose_ready_words(student, list(filter(None, Tokens(opening, "word").words)))
        examples: Iterable[Example] = taught
        if not _mark_something(chain(given, taught), tagset.scheme):
            problem = "the teacher found no span in the text, so the student will find none."
            warn(InputWarning(problem, "Check its rules or its labels, or give more text."))
        elif finder.terms:
            writer = None if as_spans else tagset
            examples = beyond_the_list(taught, finder.terms, tokenizer, writer, rng)
        fit_student(student, chain(given, examples), tagset.scheme, verbose)
    if taught.n_unanswered:
        problem = (
            f"{counted(taught.n_unanswered, 'text')} left out, for want of the teacher's answer."
        )
        warn(InputWarning(problem, "With a cache, another run asks only for those."))
    if taught.n_overlapping:
        problem = (
            f"{counted(taught.n_overlapping, 'span')} of the teacher's left out for overlapping."
        )
        advice = "To learn them too, pass student=SpanTagger(), or to the command --overlap keep."
        warn(InputWarning(problem, advice))
    agreement = None
    if _mark_something(taught.held, tagset.scheme):  # or any student would agree
        agreement = _agreement(student, taught.held)
    steps_and_tagger(student)[1].agreement_ = agreement
    if verbose and agreement is not None:
        metric = "F1" if tagset.scheme else "accuracy"
        print(
            f"agreement with the teacher on {len(taught.held):,} held-out sentences: {metric} "
            f"{agreement:.4f}",
            file=sys.stderr,
        )
    return student
