"""A constituency tree as token columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from sys import intern
from typing import Any, ClassVar

from .._encoding.predicates import PREDICATE_COLUMN, predicate_mask
from .._encoding.sentences import Tokens, check_sentences
from .._utils.messages import brief
from .._utils.parameters import FLAG, STRING, Rule, check_params, whole
from .._utils.types import Document, Row
from ._base import FixedFeature, Samples
from ._trees import BadSample, Tree, read_brackets, read_cells

_RELATIVE_COLUMNS = ("constituent", "steps", "ancestor", "path")
_MAX_STEPS = 6
_MAX_PATH = 3

# A source column's cells, with their tree and its levels.
_KnownTrees = dict[tuple[str | None, ...], tuple[Tree, list[list[str]]]]


def _segment(label: str, length: int) -> list[str]:
    """Give the IOBES tags of one phrase of ``length`` tokens."""
    if length == 1:
        return [intern(f"S-{label}")]
    return [intern(f"B-{label}"), *[intern(f"I-{label}")] * (length - 2), intern(f"E-{label}")]


def _level_columns(tree: Tree, n_levels: int) -> list[list[str]]:
    """Give each level's tag for each token; ``ParseFeature`` describes the levels."""
    nodes, phrases, columns = tree.nodes, tree.leaves, []
    for level in range(n_levels):
        # The words of a trimmed phrase pass to its parent.
        phrases = [
            nodes[phrase].parent if nodes[phrase].height < level and phrase != tree.root else phrase
            for phrase in phrases
        ]
        column: list[str] = []
        for phrase, run in groupby(phrases):
            length, label = len(list(run)), nodes[phrase].label
            column += ["O"] * length if phrase == tree.root else _segment(label, length)
        columns.append(column)
    return columns


def _predicate_ancestors(tree: Tree, predicate: Sequence[int]) -> dict[int, tuple[int, str]]:
    """Map the predicate's leaves and their ancestors to (steps, label path) up from its start."""
    nodes = tree.nodes
    index = tree.leaves[predicate[0]]
    ancestors = {index: (0, "")}
    labels: list[str] = []
    while index != tree.root:
        index = nodes[index].parent
        label = nodes[index].label
        # Auxiliaries stack VP on VP without changing what is an argument.
        if labels[-1:] != [label] and len(labels) <= _MAX_PATH:
            labels.append(label if len(labels) < _MAX_PATH else "...")
        ancestors[index] = min(len(ancestors), _MAX_STEPS), intern("^".join(labels))
    for position in predicate[1:]:
        index, branch = tree.leaves[position], []
        while index not in ancestors:
            branch.append(index)
            index = nodes[index].parent
        ancestors.update(dict.fromkeys(branch, ancestors[index]))
    return ancestors


def _relative_columns(tree: Tree, predicate: Sequence[int]) -> list[list[str]]:
    """Give the ``_RELATIVE_COLUMNS``, which place each token relative to the predicate."""
    columns = [["V"] * len(tree.leaves) for _ in _RELATIVE_COLUMNS]
    constituents, steps, labels, paths = columns
    ancestors = _predicate_ancestors(tree, predicate)
    for index, (n_steps, path) in ancestors.items():
        ancestor = tree.nodes[index]
        for node in (tree.nodes[child] for child in ancestor.children if child not in ancestors):
            span, length = slice(node.start, node.end), node.end - node.start
            side = "L" if node.start < predicate[0] else "R"
            constituents[span] = _segment(node.label, length)
            steps[span] = [intern(f"{side}{n_steps}")] * length
            labels[span] = [ancestor.label] * length
            paths[span] = [path] * length
    return columns


@dataclass(eq=False, repr=False, kw_only=True)
class ParseFeature(FixedFeature):
    """Add a constituency tree to each token as string columns.

    Nothing is learned, so :meth:`transform` needs no :meth:`fit`. The caller's tokens are copied
    with all their columns but ``source``. A sample is a list of tokens, or a bracketed string.

    Parameters
    ----------
    column : str, default="parse"
        The prefix of the new columns' names.
    source : str, default="parse"
        The column that holds the tree.
    n_levels : int, default=3
        The number of level columns. 0 gives none.
    relative_to_predicate : bool, default=True
        Whether tokens with a boolean ``"predicate"`` column also get the columns that place them
        relative to the predicate.
    word_column : str, default="word"
        The column that takes the text of a ``str`` token, or of a leaf where a sample is a tree.

    Notes
    -----
    A sample gives its tree in one of three ways, each of which survives cross-validation:

    - Every token has a CoNLL-2005 fragment, such as ``(S(NP*`` or ``*))``, in ``source``.
      ``read_props(path, columns={"parse": 2})`` gives these.
    - The sample is a bracketed string, with each word as ``(TAG word)``. Its leaves, as they are
      written, become the tokens.
    - The first token, or every token, has the bracketed string in ``source``. Use this where
      tokens have other columns, such as ``"predicate"``. Leaves match tokens by position.

    Parts of speech, ``-NONE-`` elements, function tags and indices (``NP-SBJ-1`` is ``NP``) are
    not used, nor is an outer ``TOP``, ``ROOT``, ``S1`` or unlabelled bracket around one phrase.

    The levels ``parse_0``, ``parse_1`` and so on follow Collobert et al. (2011). At level 0 a word
    belongs to the lowest phrase above it. Each further level trims the phrases that hold only
    words, which pass to the parent. A run of words of one phrase is an IOBES segment, and the
    words of the root are ``O``.

    The other columns describe the largest constituent that holds the token but no part of the
    predicate. It is a child of one of the predicate's ancestors. On the predicate all are ``V``.

    ``parse_constituent``
        The token's IOBES tag in that constituent, such as ``B-NP``; ``S-WORD`` for a bare word.
    ``parse_steps``
        Its side, and the steps from the predicate's first token up to that ancestor, such as
        ``L2`` or ``R1``. More than 6 count as 6.
    ``parse_ancestor``
        The ancestor's label.
    ``parse_path``
        The labels on the way up, such as ``VP^S``, without immediate repeats and cut after 3.

    Examples
    --------
    >>> tree = "(S (NP (NNP Orla)) (VP (VBD left) (NP (DT the) (NN town))))"
    >>> for token in ParseFeature(n_levels=2).transform([tree])[0]:
    ...     print(token)
    {'word': 'Orla', 'parse_0': 'S-NP', 'parse_1': 'O'}
    {'word': 'left', 'parse_0': 'S-VP', 'parse_1': 'B-VP'}
    {'word': 'the', 'parse_0': 'B-NP', 'parse_1': 'I-VP'}
    {'word': 'town', 'parse_0': 'E-NP', 'parse_1': 'E-VP'}

    For semantic roles, put the tree on the first token:

    >>> from sklearn_senna.tags import predicate_samples
    >>> sentence = [{"word": "Orla", "parse": tree}, "left", "the", "town"]
    >>> X = predicate_samples([sentence], [[1]])
    >>> for token in ParseFeature(n_levels=0).transform(X)[0]:
    ...     print(*token.values())
    Orla False S-NP L2 S VP^S
    left True V V V V
    the False B-NP R1 VP VP
    town False E-NP R1 VP VP
    """

    column: str = "parse"
    source: str = "parse"
    n_levels: int = 3
    relative_to_predicate: bool = True
    word_column: str = "word"

    _rules: ClassVar[dict[str, Rule]] = {
        **FixedFeature._rules,
        "source": STRING,
        "n_levels": whole(0),
        "relative_to_predicate": FLAG,
    }

    def _transform(self, X: Iterable[Document]) -> Samples:
        check_params(self, self._rules)
        if isinstance(X, str):
            raise ValueError("X must be a list of samples; put a single tree in a list of its own.")
        is_table = isinstance(X, Mapping) or hasattr(X, "columns")
        samples = list(X) if isinstance(X, Iterable) and not is_table else check_sentences(X)
        sentences = check_sentences([[] if isinstance(s, str) else s for s in samples])
        # The samples of one sentence share its tree, in whatever order a split has left them.
        known: _KnownTrees = {}
        transformed: Samples = []
        for index, (sample, sentence) in enumerate(zip(samples, sentences, strict=True)):
            try:
                if isinstance(sample, str):
                    transformed.append(self._expand_tree(sample))
                else:
                    tokens = Tokens([sentence], self.word_column, [index])
                    transformed.append(self._expand_tokens(tokens, known) if sentence else [])
            except BadSample as problem:
                separator = "," if problem.has_token else ":"
                raise ValueError(f"sentence {index}{separator} {problem}") from None
        return transformed

    def _expand_tree(self, text: str) -> list[dict[str, Any]]:
        """Give the tokens of a sample that is a bracketed string, with their level columns."""
        tree, words = read_brackets(text)
        rows = [{self.word_column: word} for word in words]
        return self._with_columns(rows, dict(enumerate(_level_columns(tree, self.n_levels))))

    def _expand_tokens(self, tokens: Tokens, known: _KnownTrees) -> list[dict[str, Any]]:
        """Give a sample's tokens with the columns of the tree that they hold."""
        tree, levels = self._read_source(tuple(tokens.column(self.source)), known)
        columns: dict[int | str, list[str]] = dict(enumerate(levels))
        if self.relative_to_predicate and tokens.has(PREDICATE_COLUMN):
            predicate = predicate_mask(tokens).nonzero()[0].tolist()
            columns.update(zip(_RELATIVE_COLUMNS, _relative_columns(tree, predicate), strict=True))
        return self._with_columns(tokens.rows or [], columns)

    def _read_source(
        self, cells: tuple[str | None, ...], known: _KnownTrees
    ) -> tuple[Tree, list[list[str]]]:
        """Give the tree in a sample's source column, and its levels."""
        if not {str}.issuperset(map(type, cells)):
            for position, cell in enumerate(cells):
                if not isinstance(cell, str | None):
                    raise BadSample(f"the parse is {brief(cell)}; give it as a str.", position)
        if all(cell is None for cell in cells):
            raise BadSample(
                f"no token has a column {self.source!r}. Name the tree's column with source=, or "
                f"read it with read_props(path, columns={{{self.source!r}: 2}})."
            )
        if cells not in known:
            tree = read_cells(cells)
            known[cells] = tree, _level_columns(tree, self.n_levels)
        return known[cells]

    def _with_columns(
        self, rows: Sequence[Row], columns: Mapping[int | str, list[str]]
    ) -> list[dict[str, Any]]:
        """Copy the tokens without ``source``, and add each column under the prefix ``column``."""
        tokens = list(map(dict, rows))
        for token in tokens:
            token.pop(self.source, None)
        taken = set().union(*tokens)
        for suffix, values in columns.items():
            name = intern(f"{self.column}_{suffix}")
            if name in taken:
                raise BadSample(f"a column {name!r} exists already; choose another column=.")
            for token, value in zip(tokens, values, strict=True):
                token[name] = value
        return tokens
