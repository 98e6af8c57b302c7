"""Fit a ready model, and let one settle the tags that a corpus leaves open."""

from sklearn_senna import SennaTagger

from .corpus import Corpus
from .shipping import with_rounded_weights
from .vocabularies import drop_rare_words


def settled(tagger: SennaTagger, corpus: Corpus) -> Corpus:
    """Fill in open tags, since probabilities cannot be learned beside them."""
    X, y = corpus[0], list(corpus[1])
    places = [i for i, tags in enumerate(y) if not all(isinstance(tag, str) for tag in tags)]
    if places:
        found = tagger.predict([X[i] for i in places], allowed=[y[i] for i in places])
        for place, tags in zip(places, found, strict=True):
            y[place] = tags
    return X, y


def finished(
    student: SennaTagger, corpus: Corpus, least_uses: int, temperature: float
) -> SennaTagger:
    """Make a fitted student small enough to ship."""
    student._adopt({"temperature_": temperature})
    return with_rounded_weights(drop_rare_words(student, corpus[0], least_uses))
