"""The SennaTagger estimator."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from .._encoding.grid import padded
from .._encoding.sentences import check_sentences, check_tags
from .._estimators.base import new_rng
from .._estimators.training import KerasModelMixin
from .._finding.spans import object_array
from .._runtime.decoding import FORBIDDEN
from .._training.engine import NUMPY_ENGINES
from .._utils.parameters import FLAG, Rule, check_argument, check_params, whole
from .._utils.types import Arrays, Labels, Sentences, Tag
from ._base import NetworkTagger
from ._decoding.constraints import Pins, best_temperature, log_likelihoods, pinned_tags
from ._decoding.predictor import Predictor
from ._fitting.corpus import Corpus
from ._fitting.run import Run
from ._parameters import CONTEXT, ChainParameters


@dataclass(eq=False, repr=False, kw_only=True)
class SennaTagger(KerasModelMixin, ChainParameters, NetworkTagger[Predictor]):
    """A neural sequence tagger: parts of speech, chunks, entities or semantic roles.

    A sample is a sentence. Each token's word, spelling and columns are looked up in tables, a
    network scores every tag, and the best legal path of tags is returned. The method is that of
    Collobert et al. (2011). Fitting uses Keras; predicting needs only NumPy and Numba.

    Parameters
    ----------
    architecture : {"auto", "window", "sentence", "dilated", "recurrent"}, default="auto"
        ``"window"`` sees ``window_size`` words and is by far the fastest. ``"sentence"`` pools a
        convolution over the whole sentence for each word. ``"dilated"`` stacks residual dilated
        convolutions, and ``"recurrent"`` gated layers that carry values both ways along the
        sentence. ``"auto"`` is ``"recurrent"`` where tokens have a ``"predicate"`` column, and
        otherwise ``"window"`` with ``sentence_mean``.
    context : {"sentence", "document", "auto"}, default="sentence"
        ``"document"`` lets a word draw on its other uses in its document, and on the document as a
        whole. Pass ``X`` through :func:`in_documents`; a lone sentence is a document of its own.
        ``"auto"`` reads documents if those of ``X`` have three sentences or more on average. A
        tagger of documents cannot be exported as a SavedModel.
    likelihood : {"sentence", "word"}, default="sentence"
        Train on whole paths of tags, with learned transition scores (a CRF), or on each word alone.
    window_size : int or "auto", default="auto"
        The odd number of words that the first layer sees: 5 for the window network, else 3. With
        ``architecture="auto"`` it is 1 where a column holds a transformer's vectors and ``X`` has
        under 100,000 tokens.
    hidden_layer_sizes : int, tuple of int or "auto", default="auto"
        The width of the convolutions, then of any dense layers above them; 100 to 500 is usual.
        By default ``(128,)`` for the window network, ``(300, 500)`` for the sentence network and
        ``(192,)`` for the dilated and recurrent ones.
    activation : {"relu", "hardtanh", "tanh"}, default="relu"
        The hidden layers' non-linearity.
    pooling : {"max", "mean"}, default="max"
        How the sentence network pools over positions.
    max_distance : int, default=8
        Where the sentence network clips the distance to the tagged word.
    dilations : tuple of int, default=(1, 2, 4, 1, 2, 4)
        With ``architecture="dilated"``, one residual layer for each; it sees that far on either
        side.
    n_layers : int, default=4
        The number of residual layers of the recurrent network.
    sentence_mean : bool or "auto", default="auto"
        Whether the mean of the last hidden layer over the sentence adds to every word's scores,
        which tells a window what the sentence is about. By default it does where
        ``architecture="auto"`` chooses the window network, but for that case of one word.
    embedding_size : int or "auto", default="auto"
        The width of the word table, which those of ``word_features`` follow; 32 to 128 is usual.
        By default 48 for the window network, else 64.
    word_vectors : WordVectors, path, or list of these, optional
        Pretrained vectors, used beside the word table. A word that they lack is tried in lower
        case. The fitted tagger holds them whole, so it knows words that training never saw.
    fine_tune_vectors : bool, default=False
        Whether to train the vectors of the training words too. ``word_vectors`` is not changed.
    word_features : sequence of str, default=("shape", "suffixes", "prefixes", "characters")
        What is derived from each word, beside the word itself in lower case: ``"case"``,
        ``"shape"``, ``"suffixes"`` (of 1 to 4 characters), ``"prefixes"`` (1 to 3), one length
        such as ``"suffix2"``, and ``"characters"`` (a bag of them).
    word_column : str, default="word"
        The key that holds the text in tokens that are dicts.
    tag_scheme : {"auto", "plain", "IOB1", "IOB2", "IOBES", "BILOU", "BMES", "IO"}, default="auto"
        How tags mark spans. ``"auto"`` recognises it from ``y``; ``"plain"`` tags mark none.
        Bare types beside an outside tag, as in ``PER PER O``, are ``"IO"``.
    tokenizer : Tokenizer or str, optional
        What :func:`extract` splits raw text with: a :class:`Tokenizer` or the name of its method.
        By default the one that ``read_annotations`` was given for the training sentences; or else
        ``"words"``, or ``"characters"`` if every training token was one character.
    dropout : float or "auto", default="auto"
        The share of each layer's inputs that is dropped in training; 0.1 to 0.5 is usual. In the
        window and recurrent networks it applies to the token vectors, and a quarter of it to
        hidden units.
    word_dropout : float or "auto", default="auto"
        The least share of any word's uses that the word table is shown as unknown, so that the
        network learns to lean on its other inputs. By default 0.2 for a window network with
        ``word_vectors``, else 0.
    solver : {"auto", "adam", "muon", "fan_in_sgd"}, default="auto"
        Adam, or Muon for the hidden layers and Adam for the rest, with a rate that decays to zero
        over ``max_iter`` epochs; or the paper's gradient descent, with a constant rate divided by
        each layer's fan-in. ``"auto"`` is Muon, or Adam for a very short fit of a window network.
    learning_rate_init : float or "auto", default="auto"
        The highest learning rate.
    weight_decay : float or "auto", default="auto"
        Each step of Adam or Muon shrinks the kernels by this times the learning rate.
    batch_size : int or "auto", default="auto"
        The mean number of sentences in a batch. By default it grows with the corpus.
    max_iter : int, "auto" or "long", default="auto"
        The number of epochs. By default it falls from 40 as the corpus grows; ``"long"`` is twice
        that, up to 40.
    early_stopping : bool or "auto", default="auto"
        Whether to stop when the validation score stalls, and go back to the best epoch. True holds
        out part of ``X`` unless ``X_val`` is given; ``"auto"`` is true only if it is.
    validation_fraction : float, default=0.1
        The share of sentences that early stopping holds out.
    n_iter_no_change : int, default=5
        How many epochs early stopping waits for a gain of more than ``tol``.
    tol : float, default=1e-4
        The least gain in the validation score that counts.
    warm_start : bool, default=False
        Whether :meth:`fit` goes on from the fitted weights, with any new words and tags added.
    n_jobs : int, optional
        How many threads share a large input at prediction; -1 is one for each core.
    engine : {"auto", "numpy", "keras"}, default="auto"
        ``"keras"`` trains and decodes through the :class:`~sklearn_senna.layers.CRF` layer, as on
        a GPU; ``"numpy"`` predicts with compiled kernels. ``"auto"`` predicts with Keras only where
        TensorFlow is already imported, sees a GPU, and the input has 100,000 tokens or more.
    random_state : int, RandomState or None, default=None
        An int gives the same model each time on one machine with the same number of threads.
    verbose : bool, default=False
        Whether to show progress on standard error.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The tags; for spans, every tag of the caller's scheme for every label seen.
    tag_scheme_ : str or None
        The span scheme of ``y``, or None for plain tags.
    transition_tags_ : list
        The tags that the network scores: IOBES for any span scheme, else ``classes_``.
    network_ : dict
        The architecture and its sizes, with every ``"auto"`` resolved.
    encoder_ : dict
        The vocabularies and scales of the inputs. Its layout is private.
    weights_ : dict of str to ndarray
        The network's weights, by ``"layer/weight"``.
    temperature_ : float
        What all scores are divided by to give probabilities. It is fitted on validation data of 100
        sentences or more, or else estimated from the size of the training; see :meth:`calibrate`.
    loss_curve_ : list of float
        Each epoch's negative log-likelihood per token.
    n_iter_ : int
        The number of epochs completed.
    validation_scores_ : list of float or None
        Each epoch's :meth:`score` on the validation data.
    best_validation_score_ : float or None
        The highest of those.

    Examples
    --------
    >>> from sklearn_senna.datasets import load_sample
    >>> tagger = SennaTagger(max_iter=10, random_state=0).fit(*load_sample())
    >>> tagger.predict([["Orla", "Vennick", "lives", "in", "Tarnmouth", "."]])[0]
    ['B-PER', 'I-PER', 'O', 'O', 'B-LOC', 'O']
    """

    context: str = "sentence"
    warm_start: bool = False

    _rules: ClassVar[dict[str, Rule]] = {
        **ChainParameters._rules,
        "context": CONTEXT,
        "warm_start": FLAG,
    }
    _predictor_type = Predictor

    def partial_fit(self, X: Sentences, y: Labels, sample_weight: ArrayLike | None = None) -> Self:
        """Train for one epoch at a steady rate, from the fitted weights if there are any.

        New words and tags are added. Each call builds a graph, which takes about a second, so
        give it hundreds of sentences at a time.

        Parameters
        ----------
        X, y, sample_weight
            As for :meth:`fit`.

        Returns
        -------
        self
        """
        check_params(self, self._rules)
        corpus = Corpus.checked(X, y, sample_weight, None, self.word_column)
        run = Run(new_rng(self.random_state), is_steady=True)
        return self._train(self._settings(max_iter=1), corpus, None, run, warm_start=True)

    def predict(self, X: Sentences, allowed: Pins | None = None) -> np.ndarray:
        """Give each sentence its best legal path of tags.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.
        allowed : sequence, optional
            Shaped as ``y``: for each token a tag to pin, a set of tags to choose from, or None for
            any. A whole sentence may be None too.

        Returns
        -------
        ndarray of object, shape (n_sentences,)
            A list of tags for each sentence, in the scheme of the training tags.
        """
        predictor = self._fitted_runtime()
        if allowed is None and self.engine in NUMPY_ENGINES and (tags := predictor.quick_tags(X)):
            return object_array([tags])
        if allowed is None:
            return object_array(predictor.answers(self._request(X), predictor.tags))
        return object_array(pinned_tags(predictor, self._request(check_sentences(X)), allowed))

    def predict_nbest(self, X: Sentences, n: int = 5) -> list[list[tuple[list[Tag], float]]]:
        """Give each sentence's likeliest paths.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.
        n : int, default=5
            How many; a sentence with fewer legal paths gives them all.

        Returns
        -------
        list of lists of (tags, float)
            Paths and their natural-log probabilities, best first.
        """
        predictor = self._fitted_runtime()
        check_argument("n", n, whole(1))
        return predictor.answers(self._request(X), partial(predictor.best_few, n=n))

    def score_samples(self, X: Sentences) -> np.ndarray:
        """Give the natural-log probability of each sentence's best path.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.

        Returns
        -------
        ndarray of shape (n_sentences,)
        """
        predictor = self._fitted_runtime()
        return np.array(predictor.answers(self._request(X), predictor.best_log_probabilities))

    def log_likelihood(self, X: Sentences, y: Labels) -> np.ndarray:
        """Give the natural-log probability of each sentence's tags.

        Parameters
        ----------
        X, y
            As for :meth:`fit`. With partial labels, every path that agrees with them counts.

        Returns
        -------
        ndarray of shape (n_sentences,)
            It is ``-inf`` where a tag is not among ``classes_``.
        """
        return log_likelihoods(self._fitted_runtime(), self._request(check_sentences(X)), y)

    def calibrate(self, X: Sentences, y: Labels) -> Self:
        """Set ``temperature_``, so that probabilities match how often the tagger is right.

        This improves on what :meth:`fit` estimates with no validation data, above all for text of
        another kind. No prediction changes. Training on keeps it, unless it has validation data.

        Parameters
        ----------
        X, y
            Sentences that the tagger was not trained on, and their tags.

        Returns
        -------
        self
        """
        X = check_sentences(X)
        y = check_tags(y, X)
        is_labelled = [any(tag is not None for tag in tags) for tags in y]
        if not np.isfinite(self.log_likelihood(X, y))[is_labelled].any():
            raise ValueError("calibrating needs labelled sentences whose tags are all in classes_.")
        return self._calibrated(best_temperature(self._fitted_runtime(), self._request(X), y))

    def encode(self, X: Sentences) -> Arrays:
        """Give the inputs of :meth:`to_keras`'s model, padded to the longest sentence.

        The model gives scores of shape (sentences, positions, tags), with tags as in
        ``transition_tags_``. Its layer ``"crf"`` decodes them.

        Parameters
        ----------
        X : sequence of sentences
            As for :meth:`fit`.

        Returns
        -------
        dict of str to ndarray
            One row a sentence; ``"mask"`` is false at padding.
        """
        return padded(self._encoded(X))

    @property
    def transitions_(self) -> np.ndarray:
        """Scores from tag (row) to tag (column) of ``transition_tags_``; ``-inf`` if illegal."""
        transitions = self._fitted_runtime().chain.transitions
        return np.where(transitions == FORBIDDEN, -np.inf, transitions)
