"""One set of tags to learn: from a checked corpus to a network and its training batches.

A corpus is read in *parts* that fit in memory. *Partial* labels leave a token a choice of tags;
*soft* ones are a teacher's probabilities. The *recipe* is the settled training parameters.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..._encoding.context import sentences_per_document
from ..._encoding.partial import Choices, is_partial
from ..._encoding.predicates import warn_of_misplaced_v
from ..._encoding.soft import SoftTags
from ..._encoding.tagset import TagSet
from ..._encoding.tokens import EncodedTokens, TokenEncoder
from ..._finding.finder import sentence_hashes
from ..._networks.heads import TagTargets
from ..._training.batches import Batch, BatchSource
from ..._training.batches.documents import DocumentBatches
from ..._training.batches.sentences import SentenceBatches, cut_long_sentences
from ..._training.batches.word_dropout import RowCounts, WordDropout
from ..._utils.messages import warn
from ..._utils.types import State, Weights
from ...exceptions import InputWarning
from ...io._tokenized import tokenizer_of
from ...tags._span_lists import SPANS
from .._decoding.constraints import refuse_contradictions
from .corpus import Corpus
from .settings import Settings
from .stored import TrainingCorpus

_FEW_TOKENS = 100_000


class _Encoded(NamedTuple):
    """A part of the corpus, with its inputs and targets as arrays."""

    corpus: Corpus
    tokens: EncodedTokens
    targets: TagTargets


def learn_tagset(
    corpus: TrainingCorpus, settings: Settings, earlier: TagSet | None = None
) -> TagSet:
    """Gather the corpus's tags, adding them to any ``earlier`` ones."""
    tagset, kind = earlier, settings.predictor_type.head_type.tagset_type
    for part in corpus.parts():
        learn = kind.learn if tagset is None else tagset.grown
        tagset = learn(part.tags, settings.tag_scheme, part.numbers)
    assert tagset is not None
    return tagset


class Task:
    """One network, with the corpus that it learns and the recipe by which it does.

    All its input is checked when it is made, before TensorFlow is imported.
    """

    def __init__(
        self,
        settings: Settings,
        corpus: TrainingCorpus,
        validation: Corpus | None,
        encoder: TokenEncoder,
        tagset: TagSet,
        weight: float = 1.0,
    ) -> None:
        self.settings = settings
        self.validation = validation
        # Transformer features hold the context already, so a small corpus needs no wider window.
        sees_alone = corpus.n_tokens < _FEW_TOKENS and encoder.has_contextual_column(
            next(corpus.parts()).tokens
        )
        self.network = settings.network(encoder, tagset, sees_alone)
        self.network.head.check_learnable()
        self.recipe = settings.recipe(self.network.backbone, len(corpus), corpus.n_tokens)
        self._corpus = corpus
        self._weight = weight
        self._is_partial = any(is_partial(part.tags) for part in corpus.parts())
        self.is_soft = not self._is_partial and any(
            isinstance(tags, SoftTags) for part in corpus.parts() for tags in part.tags
        )
        self._in_memory: _Encoded | None = None
        self._sentence_hashes: list[np.ndarray] = []
        self._word_dropout = self._survey()
        if validation is not None:
            validation.check_against(encoder, tagset)

    def batches(self, rng: np.random.Generator) -> BatchSource:
        """Give a function that makes the batches of each pass over the corpus."""

        def one_pass(number: int) -> Iterator[Batch]:
            n_done = 0
            for part in self._corpus.parts(rng):
                for batch in self._packed(self._in_memory or self._encode(part), rng):
                    done = (n_done + batch.done * len(part)) / len(self._corpus)
                    yield batch._replace(done=done)
                n_done += len(part)

        return one_pass

    def validate(self, weights: Weights) -> float:
        """Score the network with these weights on the validation data."""
        assert self.validation is not None
        return self.validation.score(self.settings.predictor_type(self.network, weights), "numpy")

    def attributes(self) -> State:
        """Give the tagger's fitted attributes, but for those that training itself makes."""
        return {
            **self.network.head.tagset.attributes(),
            "network_": self.network.description(),
            "encoder_": self.network.encoder.state(),
            "tokenizer_": self._tokenizer,
            "sentence_hashes_": np.unique(np.concatenate(self._sentence_hashes)),
            "n_training_samples_": len(self._corpus),
            "n_training_tokens_": int(self._corpus.n_tokens),
        }

    def _encode(self, part: Corpus) -> _Encoded:
        tokens = self.network.encoder.encode(part.tokens)
        head = self.network.head
        if self.is_soft:
            return _Encoded(part, tokens, head.soft_targets(part.tags, tokens.offsets))
        return _Encoded(part, tokens, head.targets(part.tags, tokens.offsets, self._is_partial))

    def _survey(self) -> WordDropout:
        """Read the corpus once, to check it and to count how rare each word is."""
        encoder = self.network.encoder
        counts, n_distinct = RowCounts(encoder), 0
        for part in self._corpus.parts():
            encoded = self._encode(part)
            self._check(encoded)
            counts.add(encoded.tokens)
            self._tokenizer = tokenizer_of(part.sentences[0])
            self._sentence_hashes.append(sentence_hashes(part.tokens))
            if part is self._corpus:
                self._in_memory = encoded
            # A sentence is a sample once for each predicate, which makes its words no more common.
            has_repeats = encoder.predicate_input and encoder.spelling_inputs
            n_distinct += sum(map(len, set(part.tokens.texts()))) if has_repeats else part.n_tokens
        return WordDropout(counts, self.recipe.word_dropout, self._corpus.n_tokens / n_distinct)

    def _check(self, encoded: _Encoded) -> None:
        """Refuse labels that contradict themselves, and warn of likely mistakes in the input."""
        corpus, targets, tagset = encoded.corpus, encoded.targets, self.network.head.tagset
        if targets.choices is not None:
            choices = Choices(targets.ids, targets.choices)
            refuse_contradictions(choices, encoded.tokens.offsets, tagset, corpus.numbers)
        elif self.network.encoder.predicate_input and tagset.scheme != SPANS:
            warn_of_misplaced_v(corpus.tokens, targets.ids, tagset)
        if self.network.encoder.reads_documents and sentences_per_document(corpus.sentences) == 1:
            problem = "context is 'document', but no two sentences of X share a document."
            advice = (
                "In a column file, mark each with -DOCSTART-; in an export, a record is one. "
                "In Python, pass in_documents(X, groups), after "
                "any step of your own that builds new lists."
            )
            warn(InputWarning(problem, advice))
        if isinstance(corpus.sentences[0][0], tuple):
            problem = "A token that is a tuple is read as a bag of features with no word."
            advice = (
                "For rows such as (word, pos, tag), pass {'word': word, 'pos': pos} and keep the "
                "tag out of X."
            )
            warn(InputWarning(problem, advice))

    def _packed(self, encoded: _Encoded, rng: np.random.Generator) -> SentenceBatches:
        """Pack one part's sentences into batches."""
        part, tokens, targets = encoded
        network = self.network
        weights = part.weights / self._corpus.mean_weight * self._weight
        if network.backbone.learns_from_pieces and not network.encoder.predicate_input:
            could_start = targets.could_start(network.head.tagset)
            offsets, weights = cut_long_sentences(tokens.offsets, weights, could_start)
            tokens = replace(tokens, offsets=offsets)
        n_batches = self.recipe.batch_size.n_batches(len(part))
        kind = DocumentBatches if network.encoder.reads_documents else SentenceBatches
        return kind(tokens, targets, weights, n_batches, network.reach, self._word_dropout, rng)
