"""The Redactor transformer, and ``redact`` as its short form."""

import hmac
from collections.abc import Callable, Collection, Iterable, Mapping
from string import Formatter
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from .._encoding.documents import check_texts
from .._estimators.base import PlainStateEstimator
from .._finding.spans import THRESHOLD
from .._utils.messages import brief
from .._utils.parameters import FLAG, N_JOBS, STRING, WORDS, Rule, check_params, one_of
from .._utils.types import State
from ..exceptions import Argument, InputError
from ..tags import Entity
from ._pseudonyms import Original, Pseudonyms
from ._records import in_same_shape
from ._search import Search
from ._stream import RedactionStream
from ._view import View

Replacement = str | Callable[[Entity], str]

_HASH_DIGITS = 16
_NAMES = STRING | Rule(
    lambda names: isinstance(names, Collection) and WORDS.accepts(list(names)), "a list of str"
)


class _TextKey(str):
    """A key that no ``repr`` shows, be it a pipeline's or a notebook's."""

    def __repr__(self) -> str:
        return "<hidden>"


class _BytesKey(bytes):
    __repr__ = _TextKey.__repr__


def _listed(names: Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _writer(replacement: Replacement, key: str | bytes | None) -> Callable[[Entity], str]:
    """Give the function that writes what stands in an entity's place."""
    if callable(replacement):
        return replacement
    try:
        names = {name for _, name, _, _ in Formatter().parse(replacement) if name is not None}
        replacement.format(label="PER", hash="0")
    except (AttributeError, LookupError, TypeError, ValueError):
        names = {""}
    if not names <= {"label", "hash"}:
        raise ValueError(
            f"the replacement {brief(replacement)} must be text in which only {{label}} and "
            "{hash} are filled in. Write any other brace twice."
        )
    if "hash" not in names:
        return lambda entity: replacement.format(label=entity.label)
    if not key:
        raise InputError(
            "{hash} needs a secret key, or anyone could try names until one fits.",
            *("Give it with ", Argument("key"), ", and again after loading: it is never saved."),
        )
    secret = key.encode() if isinstance(key, str) else key

    def write(entity: Entity) -> str:
        text = " ".join(View(entity.text).text.casefold().split())
        digest = hmac.digest(secret, text.encode(errors="surrogatepass"), "sha256")
        return replacement.format(label=entity.label, hash=digest.hex()[:_HASH_DIGITS])

    return write


class Redactor(TransformerMixin, PlainStateEstimator[None]):
    """Hide personal details in texts, records and tables. It needs no :meth:`fit`.

    Every other character stays as it was. A word is hidden whole, and a name that is found once is
    hidden throughout its text or record. **Some details will be missed**: :doc:`/guide/redacting`
    says how many.

    Parameters
    ----------
    tagger : fitted estimator, optional
        Any tagger of spans, as for :func:`extract`. By default ``personal_details``.
    labels : collection of str, optional
        Which kinds to hide; by default all.
    keep : collection of str, default=()
        Words and phrases never to hide, in any case. A pattern's match that only holds one, as an
        email address may hold your firm's name, is still hidden.
    replacement : str or callable, default="[{label}]"
        What stands in an entity's place. ``{hash}`` is 16 digits of the HMAC-SHA256 of its text,
        case and spacing aside. A function is given the :class:`Entity`.
    key : str or bytes, optional
        The secret of ``{hash}``. It is neither shown nor saved.
    threshold : float, optional
        Hide every span of at least this probability; a higher one hides less. By default a low one
        for each label of ``personal_details``, and the best path of any other tagger.
    n_jobs : int, optional
        How many cores search; -1 is all, and by default the tagger says. On Linux, a program with
        no other thread forks processes for ``personal_details``, which gain more than threads.
    fields : collection of str, optional
        The only fields or columns to redact, as keys or as paths such as ``"user.name"``. Every
        record must have them. By default all, at any depth.
    patterns : bool or "auto", default="auto"
        Whether to use the ready patterns, and keys such as ``password`` as clues. ``"auto"`` does
        for ``personal_details``, and for no other tagger.
    rules : RuleTagger, optional
        Terms and patterns of your own, to hide as well.

    Examples
    --------
    >>> Redactor().transform([{"text": "Maria Lopez wrote.", "user": {"phone": 4155550134}}])
    [{'text': '[PER] wrote.', 'user': {'phone': '[PHONE]'}}]
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "labels": one_of(None) | _NAMES,
        "keep": _NAMES,
        "replacement": STRING | Rule(callable, "a function"),
        "threshold": THRESHOLD,
        "n_jobs": N_JOBS,
        "fields": one_of(None) | _NAMES,
        "patterns": FLAG | one_of("auto"),
    }

    def __init__(
        self,
        tagger: BaseEstimator | None = None,
        *,
        labels: Collection[str] | None = None,
        keep: Collection[str] = (),
        replacement: Replacement = "[{label}]",
        key: str | bytes | None = None,
        threshold: float | None = None,
        n_jobs: int | None = None,
        fields: Collection[str] | None = None,
        patterns: bool | str = "auto",
        rules: BaseEstimator | None = None,
    ) -> None:
        self.tagger = tagger
        self.labels = labels
        self.keep = keep
        self.replacement = replacement
        self.key = key
        self.threshold = threshold
        self.n_jobs = n_jobs
        self.fields = fields
        self.patterns = patterns
        self.rules = rules

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Check the parameters. Nothing is learned.

        Parameters
        ----------
        X, y : ignored
            Present for the sake of pipelines.

        Returns
        -------
        self
        """
        self.stream()
        return self

    def transform(self, X: Any) -> Any:
        """Redact. A hidden number or date becomes text. A DataFrame's named index is a field.

        Parameters
        ----------
        X : list of str or of dicts, Series or DataFrame
            Texts, or records as JSON has them. One text or record may be given by itself.

        Returns
        -------
        list, Series or DataFrame
            In the shape of ``X``, which is not changed.
        """
        return self._rewritten(X, self.stream())

    def find(self, texts: Iterable[str]) -> list[list[Entity]]:
        """Give the entities that :meth:`transform` would hide.

        Parameters
        ----------
        texts : iterable of str
            The texts.

        Returns
        -------
        list of list of Entity
            Each text's, in order and apart.
        """
        batches = self.stream()._in_batches(check_texts(texts, "texts"), self.n_jobs)
        return [finding.fields[0].entities for batch in batches for finding in batch]

    def pseudonymize(
        self, X: Any, mapping: Mapping[str, Original] | None = None
    ) -> tuple[Any, dict[str, Original]]:
        """Redact with numbered placeholders, which :func:`restore` undoes exactly.

        One person or thing has one number. Its further spellings, such as a surname alone, add a
        letter. Text that already looks like a placeholder becomes ``[LITERAL_1]``.

        Parameters
        ----------
        X : list of str or of dicts, Series or DataFrame
            As for :meth:`transform`.
        mapping : dict, optional
            What an earlier call gave, to go on with the same numbers. It is not changed.

        Returns
        -------
        X : list, Series or DataFrame
            In the shape that was given.
        mapping : dict
            From each placeholder to its original. It is as secret as ``X`` was.

        Examples
        --------
        >>> Redactor().pseudonymize(["Maria Lopez rang. Call Lopez back."])
        (['[PER_1] rang. Call [PER_1b] back.'], {'[PER_1]': 'Maria Lopez', '[PER_1b]': 'Lopez'})
        """
        stream = self.stream({} if mapping is None else mapping)
        return self._rewritten(X, stream), stream.mapping or {}

    def stream(self, mapping: Mapping[str, Original] | None = None) -> RedactionStream:
        """Start on input that comes in batches, such as a long file.

        Parameters
        ----------
        mapping : dict, optional
            Pseudonymise, going on from this mapping, which may be empty.

        Returns
        -------
        RedactionStream
        """
        check_params(self, self._rules)
        if not isinstance(self.key, str | bytes | None):  # the usual message would quote it
            raise ValueError(f"key must be a str or bytes, not {type(self.key).__name__}.")
        labels, fields = (None if v is None else _listed(v) for v in (self.labels, self.fields))
        if fields == []:
            raise ValueError("fields is empty, so nothing would be redacted. None names them all.")
        keep = _listed(self.keep)
        search = Search(self.tagger, self.rules, self.patterns, labels, keep, self.threshold)
        if mapping is not None:
            return RedactionStream(search, fields, Pseudonyms(mapping, search.labels))
        return RedactionStream(search, fields, _writer(self.replacement, self.key))

    def _rewritten(self, X: Any, stream: RedactionStream) -> Any:
        def hidden(records: Iterable[Any]) -> list[Any]:
            batches = stream._in_batches(records, self.n_jobs)
            return [record for batch in batches for record in stream.hide(batch)]

        return in_same_shape(X, hidden)

    def get_params(self, deep: bool = True) -> State:
        """Give the parameters. The key is one that does not show itself."""
        params = super().get_params(deep)
        if isinstance(key := self.key, str | bytes):
            params["key"] = _TextKey(key) if isinstance(key, str) else _BytesKey(key)
        return params

    def __getstate__(self) -> State:
        return super().__getstate__() | {"key": None}

    def __sklearn_clone__(self) -> Self:
        """Share the taggers, which must stay fitted."""
        return type(self)(**self.get_params(deep=False))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = tags.input_tags.two_d_array = False
        tags.input_tags.string = tags.input_tags.dict = tags.input_tags.allow_nan = True
        return tags


def redact(
    estimator: BaseEstimator | None,
    texts: Iterable[str],
    *,
    labels: Collection[str] | None = None,
    replacement: Replacement = "[{label}]",
    threshold: float | None = None,
) -> list[str]:
    """Hide the personal details of raw texts: the short form of :class:`Redactor`.

    Parameters
    ----------
    estimator : fitted estimator or None
        None is ``personal_details`` with the ready patterns. Any other tagger hides only its own
        spans; ``Redactor(tagger, patterns=True)`` adds the patterns.
    texts : iterable of str
        The texts.
    labels : collection of str, optional
        Which kinds to hide; by default all.
    replacement : str or callable, default="[{label}]"
        What stands in an entity's place. A function is given the :class:`Entity`.
    threshold : float, optional
        Hide every span of at least this probability.

    Returns
    -------
    list of str

    Examples
    --------
    >>> from sklearn_senna import RuleTagger
    >>> rules = RuleTagger(terms={"PER": ["Orla Vennick"]}, patterns={"PIN": r"\\d{4}"})
    >>> redact(rules, ["Orla Vennick chose 4412.  Vennick left."])
    ['[PER] chose [PIN].  [PER] left.']
    """
    redactor = Redactor(estimator, labels=labels, replacement=replacement, threshold=threshold)
    return redactor.transform(check_texts(texts, "texts"))
