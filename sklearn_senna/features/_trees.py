"""Read constituency trees from CoNLL-2005 fragments and from bracketed strings."""

import re
from collections.abc import Sequence
from functools import lru_cache
from sys import intern

from .._utils.messages import brief

_FRAGMENT = re.compile(r"((?:\([^()*\s]*)*)\*(\)*)")
# A tagged word, an opening bracket with its label, or anything else. ASCII: words may hold
# no-break spaces.
_ITEM = re.compile(r"\(\s*+([^()\s]++)\s++([^()\s]++)\s*+\)|\(\s*+([^()\s]*)|(\)|[^()\s]+)", re.A)
_FUNCTION_TAGS = re.compile(r"(?<=\w)[-=].*")
_WRAPPERS = ("", "TOP", "ROOT", "S1")


class BadSample(Exception):
    """Says what is wrong with a sample, and at which token."""

    def __init__(self, problem: str, token: int | None = None) -> None:
        super().__init__(problem if token is None else f"token {token}: {problem}")
        self.has_token = token is not None


class _Node:
    """A phrase over the tokens ``start:end``, or with no children a token."""

    __slots__ = ("children", "end", "height", "label", "parent", "start")

    def __init__(self, label: str, start: int, parent: int) -> None:
        self.label, self.start, self.end, self.parent = label, start, start, parent
        self.children: list[int] = []
        self.height = -1  # 0 for a phrase of words alone


class Tree:
    """A tree built bracket by bracket. Nodes refer to each other by index, at any depth."""

    def __init__(self) -> None:
        self.nodes: list[_Node] = []
        self.leaves: list[int] = []
        self.root = 0
        self._open: list[int] = []

    def open(self, label: str) -> None:
        if self.nodes and not self._open:
            raise BadSample(
                "the tree has already ended. Remove a ')' before this token, or put one pair of "
                "brackets around the whole sentence.",
                len(self.leaves),
            )
        parent = self._open[-1] if self._open else -1
        self._open.append(len(self.nodes))
        self.nodes.append(_Node(label, len(self.leaves), parent))

    def add_leaf(self) -> None:
        self.open("WORD")
        self.leaves.append(self._open[-1])
        self.close()

    def close(self) -> None:
        if not self._open:
            raise BadSample(
                "a ')' closes no phrase. Remove it, or add the missing '('.",
                max(len(self.leaves) - 1, 0),
            )
        index = self._open.pop()
        node = self.nodes[index]
        node.end = len(self.leaves)
        # A phrase of empty elements alone is left out.
        if self._open and node.end > node.start:
            parent = self.nodes[node.parent]
            parent.children.append(index)
            parent.height = max(parent.height, node.height + 1)

    def finish(self) -> None:
        """Check that every bracket is closed, and move the root below wrappers such as ``TOP``."""
        if self._open:
            node = self.nodes[self._open[-1]]
            raise BadSample(
                f"'({node.label}' is never closed. Add the ')' that it or a phrase in it lacks.",
                min(node.start, max(len(self.leaves) - 1, 0)),
            )
        root = self.nodes[0]
        while root.label in _WRAPPERS and len(root.children) == 1 and root.height > 0:
            self.root = root.children[0]
            root = self.nodes[self.root]


@lru_cache(maxsize=4096)
def _phrase_label(label: str) -> str:
    return intern(_FUNCTION_TAGS.sub("", label))


def _read_fragments(fragments: Sequence[str | None]) -> Tree:
    """Build a tree from one CoNLL-2005 fragment a token, such as ``(S(NP*``."""
    tree = Tree()
    for position, fragment in enumerate(fragments):
        match = _FRAGMENT.fullmatch(fragment) if isinstance(fragment, str) else None
        if match is None:
            raise BadSample(
                f"the parse is {brief(fragment)}. Give every token a fragment such as '(S(NP*', "
                "'*' or '*))', or give the first token the whole bracketed tree.",
                position,
            )
        for label in match[1].split("(")[1:]:
            tree.open(_phrase_label(label))
        tree.add_leaf()
        for _ in match[2]:
            tree.close()
    tree.finish()
    return tree


def read_brackets(text: str) -> tuple[Tree, list[str]]:
    """Give the tree of a bracketed string, and its words."""
    if not text.lstrip().startswith("("):
        raise BadSample(
            f"{brief(text)} is no bracketed tree such as '(S (NP (NNP Orla)) (VP (VBD left)))'. "
            "Run a parser on the text first."
        )
    tree, words = Tree(), []
    for tag, word, label, other in _ITEM.findall(text):
        if tag == "-NONE-":
            continue
        if word:
            tree.add_leaf()
            words.append(word)
        elif other == ")":
            tree.close()
        elif other:
            raise BadSample(
                f"{brief(other)} is not in brackets of its own. Write each word as '(TAG word)', "
                "and a bracket in the text as -LRB- or -RRB-.",
                len(words),
            )
        else:
            tree.open(_phrase_label(label))
    if not words:
        raise BadSample(f"the tree {brief(text)} has no words. Write each as '(TAG word)'.")
    tree.finish()
    return tree, words


def read_cells(cells: Sequence[str | None]) -> Tree:
    """Read a column of fragments, or one that starts with a whole tree."""
    first = cells[0]
    if first is None or _FRAGMENT.fullmatch(first) or not {first, None}.issuperset(cells):
        return _read_fragments(cells)
    tree, words = read_brackets(first)
    if len(words) != len(cells):
        raise BadSample(
            f"the tree has {len(words)} words but the sentence has {len(cells)} tokens. Give the "
            "parser the same tokens."
        )
    return tree
