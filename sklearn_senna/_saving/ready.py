"""The ready models that come with the package."""

from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._utils.parameters import check_argument, one_of

if TYPE_CHECKING:
    from ..tagging import SennaTagger

# Programs and saved models rely on these names: a retrained model gets a new one.
SYNTAX_NAMES = ("en_upos", "en_xpos", "en_chunks", "en_predicates", "en_roles")
NAMES = ("en_entities", *SYNTAX_NAMES)
FOLDER = Path(__file__).parents[1] / "pretrained"
# The models of syntax have one file, since they share their word vectors.
SYNTAX_FILE, ENTITIES_FILE = FOLDER / "english.skops", FOLDER / "en_entities.skops"


@cache
def _loaded(path: Path) -> Any:
    from .files import load  # here, since io needs the Tokenizer, beside which this is used

    return load(path)


def shared_model(name: str) -> "SennaTagger":
    """It is no copy, so it must not be changed."""
    return _loaded(SYNTAX_FILE)[name] if name in SYNTAX_NAMES else _loaded(ENTITIES_FILE)


def load_pretrained(name: str) -> "SennaTagger":
    """Load a ready English tagger. It needs no network and no TensorFlow.

    The models are licensed under CC BY-SA 4.0; :doc:`/guide/ready` has their cards.

    Parameters
    ----------
    name : {"en_entities", "en_upos", "en_xpos", "en_chunks", "en_predicates", "en_roles"}
        People, organisations and places; universal or Penn Treebank parts of speech; chunks;
        predicates; or the semantic roles of a given predicate.

    Returns
    -------
    SennaTagger
        A fitted tagger of your own, which may be trained further.

    Examples
    --------
    >>> load_pretrained("en_upos").predict([["The", "ferry", "left", "early", "."]])[0]
    ['DET', 'NOUN', 'VERB', 'ADV', 'PUNCT']
    """
    check_argument("name", name, one_of(*NAMES))
    return deepcopy(shared_model(name))
