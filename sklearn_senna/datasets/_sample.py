"""The sample corpus that comes with the package."""

from importlib import resources

from ..io import read_conll


def load_sample() -> tuple[list[list[str]], list[list[str]]]:
    """Load 373 English sentences tagged with people, organisations and places.

    The sentences are model-written and model-labelled. They imitate news, business, sport,
    travel writing, chat and questions, and are shuffled, so any slice has the same mix. People
    and organisations are invented; places are real or invented.

    The sample is for trying the API and is no benchmark: a score on it says little about
    real text.

    Returns
    -------
    X : list of lists of str
        Each sentence's tokens.
    y : list of lists of str
        Each sentence's IOB2 tags, with the labels ``PER``, ``ORG`` and ``LOC``.

    Examples
    --------
    >>> X, y = load_sample()
    >>> len(X)
    373
    >>> X[0][:5], y[0][:5]
    (['Analysts', 'at', 'Greyfriar', 'Capital', 'expect'], ['O', 'O', 'B-ORG', 'I-ORG', 'O'])
    """
    with resources.as_file(resources.files(__package__) / "sample.conll") as path:
        X, y = read_conll(path)
    return X, y
