"""What a function of the caller's gives for each token, as a column."""

from collections.abc import Callable, Sized
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar

from .._encoding.columns import Column
from .._encoding.sentences import Tokens, is_sequence
from .._utils.messages import brief
from .._utils.parameters import Rule, one_of
from .._utils.types import Sentence, Sentences, State
from ._base import FixedFeature, Samples, with_column


@dataclass(eq=False, repr=False)
class FunctionFeature(FixedFeature):
    """Add what a function gives for each token as a column.

    Nothing is learned, so :meth:`transform` needs no :meth:`fit`. To be saved, the function must
    be importable: a lambda is not. A token that is a tuple, such as ``(word, pos, tag)``, is
    replaced by the new column alone.

    Parameters
    ----------
    function : callable
        Gives any kind of column value: a string, a number, an array, a list or a dict of features.
    column : str, default="function"
        The new column's name.
    takes : {"word", "token", "position", "sentence"}, default="word"
        What the function is called with: a token's text; the token as it is in ``X``; the
        sentence and a position in it, as a CRFsuite ``word2features`` is; or the sentence, for
        which it gives one value a token.
    word_column : str, default="word"
        The key that holds the text in tokens that are dicts.

    Examples
    --------
    >>> FunctionFeature(str.istitle, column="title").transform([["Orla", "left"]])
    [[{'word': 'Orla', 'title': True}, {'word': 'left', 'title': False}]]
    """

    function: Callable[..., Any]
    _: KW_ONLY
    column: str = "function"
    takes: str = "word"
    word_column: str = "word"

    _rules: ClassVar[dict[str, Rule]] = {
        **FixedFeature._rules,
        "function": Rule(callable, "a function"),
        "takes": one_of("word", "token", "position", "sentence"),
    }

    def _transform(self, X: Sentences) -> Samples:
        tokens = self._tokens(X)
        sentences = tokens.sentences
        if self.takes == "word":
            sentences = tokens.by_sentence(tokens.required_words())
        values = []
        for index, sentence in enumerate(sentences):
            try:
                values += self._values(sentence) if sentence else []
            except Exception as error:
                error.add_note(
                    f"In sentence {index}, FunctionFeature called it with takes={self.takes!r}."
                )
                raise
        # A token that is a tuple often holds the gold tag, so only the function may see it.
        kept = [[{} if isinstance(t, tuple) else t for t in row] for row in tokens.sentences]
        return with_column(Tokens(kept, self.word_column), self.column, values)

    def _values(self, sentence: Sentence) -> Column:
        """Call the function on one sentence as ``takes`` says, and give a value for each token."""
        if self.takes == "position":
            return [self.function(sentence, position) for position in range(len(sentence))]
        if self.takes != "sentence":
            return list(map(self.function, sentence))
        values = self.function(sentence)
        if not (is_sequence(values) and isinstance(values, Sized) and len(values) == len(sentence)):
            raise ValueError(
                f"the function gave {brief(values)} for {len(sentence)} tokens; it must give a "
                "list with one value for each."
            )
        return list(values)  # type: ignore[call-overload]

    def __getstate__(self) -> State:
        state = super().__getstate__()
        if getattr(self.function, "__objclass__", None) is str:  # skops cannot save a str method
            state["function"], state["str_method"] = None, self.function.__name__
        return state

    def __setstate__(self, state: State) -> None:
        state = dict(state)
        if name := state.pop("str_method", None):
            state["function"] = vars(str)[name]
        super().__setstate__(state)
