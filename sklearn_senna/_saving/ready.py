"""The ready models that come with the package.

Each file holds a dict of taggers by name. The entity models share tables of word vectors, which
have files of their own: such a model is saved with a stand-in for each table, whose one word is
that table's name.
"""

from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .._utils.parameters import FLAG, check_argument, one_of
from .other_languages import watch_language

if TYPE_CHECKING:
    from ..tagging import SennaTagger
    from ..vectors import WordVectors

ENTITY_NAMES = ("en_entities", "en_entities_extended", "multilingual_entities", "personal_details")
SYNTAX_NAMES = ("en_upos", "en_xpos", "en_chunks", "en_predicates", "en_roles")
NAMES = (*ENTITY_NAMES, *SYNTAX_NAMES)
FOLDER = Path(__file__).parents[1] / "pretrained"


def model_file(name: str) -> Path:
    return FOLDER / ("english.skops" if name in SYNTAX_NAMES else f"{name}.skops")


def table_file(name: str) -> Path:
    return FOLDER / "tables" / f"{name}.skops"


@cache
def _loaded(path: Path) -> Any:
    from .shipped import read_shipped  # here, so that listing the names does not import NumPy

    return read_shipped(path)


def shared_table(name: str) -> "WordVectors":
    return _loaded(table_file(name))


def with_tables(tagger: "SennaTagger", tables: list["WordVectors"]) -> "SennaTagger":
    """Give a fitted tagger the same weights over other tables of the same widths."""
    inputs = zip(tagger.encoder_["pretrained_inputs"], tables, strict=True)
    states = [state | {"vectors": table} for state, table in inputs]
    changed = object.__new__(type(tagger))
    encoder = tagger.encoder_ | {"pretrained_inputs": states}
    changed.__setstate__(tagger.__getstate__() | {"word_vectors": tables, "encoder_": encoder})
    return changed


@cache
def shared_model(name: str) -> "SennaTagger":
    """Give the one shared instance of a ready model. Callers must not change it."""
    tagger = _loaded(model_file(name))[name]
    if name in ENTITY_NAMES:
        stand_ins = (state["vectors"] for state in tagger.encoder_["pretrained_inputs"])
        tagger = with_tables(tagger, [shared_table(table.words[0]) for table in stand_ins])
    return watch_language(tagger, name)


def list_pretrained() -> list[str]:
    """Give the names of the ready models, which :func:`load_pretrained` takes.

    Returns
    -------
    list of str

    Examples
    --------
    >>> "en_entities" in list_pretrained()
    True
    """
    return list(NAMES)


def load_pretrained(name: str, *, copy: bool = True) -> "SennaTagger":
    """Load a ready tagger. It needs no network and no TensorFlow.

    The models are licensed under CC BY-SA 4.0; :doc:`/guide/ready` has their cards. A later
    release may bring better weights under the same name: to keep today's answers, pin the
    package's version or :func:`save` a copy.

    Parameters
    ----------
    name : str
        ``"en_entities"`` finds people, organisations and places in English, and
        ``"multilingual_entities"`` in many languages. ``"en_entities_extended"`` adds dates, money
        and six more types. ``"personal_details"`` is the tagger of :class:`Redactor`. For English
        syntax there are ``"en_upos"`` and ``"en_xpos"`` (parts of speech), ``"en_chunks"``,
        ``"en_predicates"``, and ``"en_roles"`` (the semantic roles of a given predicate).
    copy : bool, default=True
        False gives the one tagger that the whole process shares, which is quicker. It must not be
        changed or trained.

    Returns
    -------
    SennaTagger
        A fitted tagger. A copy may be trained further.

    Examples
    --------
    >>> load_pretrained("en_upos").predict([["The", "ferry", "left", "early", "."]])[0]
    ['DET', 'NOUN', 'VERB', 'ADV', 'PUNCT']
    """
    check_argument("name", name, one_of(*NAMES))
    check_argument("copy", copy, FLAG)
    return watch_language(deepcopy(shared_model(name)), name) if copy else shared_model(name)
