"""Flat chunks from a constituency tree, after the conventions of CoNLL-2000."""

from itertools import groupby

from sklearn_senna.features._trees import Tree, read_cells
from sklearn_senna.tags import spans_to_tags

_CHUNKS = {"NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "INTJ", "CONJP", "LST"}
_INSIDE_NOUN_PHRASE = {"NML", "NX", "NAC", "QP", "ADJP", "UCP"}
# These belong to a chunk only between two of its words.
_GLUE = {"CC", ",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP"}


def _owner(tree: Tree, index: int) -> int:
    """Give the phrase whose chunk takes in the words directly under the phrase ``index``."""
    node = tree.nodes[index]
    if node.parent < 0:
        return index
    owner = _owner(tree, node.parent)
    label, above = node.label.removeprefix("WH"), tree.nodes[owner].label.removeprefix("WH")
    siblings = [tree.nodes[child] for child in tree.nodes[node.parent].children]
    later = {sibling.label for sibling in siblings if sibling.start >= node.end}
    if above == "NP":
        is_inside = label in ("NML", "QP") or (label in _INSIDE_NOUN_PHRASE and "WORD" in later)
    elif above == "VP":  # "has not yet begun to sell" is one chunk
        has_no_subject = label == "S" and tree.nodes[node.children[0]].label == "VP"
        is_inside = label == "VP" or has_no_subject or (label == "ADVP" and "VP" in later)
    else:
        is_inside = above in ("ADJP", "ADVP") and label in ("ADJP", "ADVP", "QP", "NML")
    return owner if is_inside else index


def chunk_tags(tokens: list[dict]) -> list[str]:
    """Give IOB2 tags for tokens with the columns ``"pos"`` and ``"parse"``."""
    tree, tags = read_cells([token["parse"] for token in tokens]), [t["pos"] for t in tokens]
    owners = [_owner(tree, tree.nodes[leaf].parent) for leaf in tree.leaves]
    # A possessive opens the next chunk: [Orla] ['s boat].
    owners = [
        following if tag == "POS" and tree.nodes[following].label == "NP" else owner
        for tag, owner, following in zip(tags, owners, [*owners[1:], owners[-1]], strict=True)
    ]
    spans = []
    for owner, run in groupby(range(len(tokens)), owners.__getitem__):
        words = [position for position in run if tags[position] not in _GLUE]
        label = tree.nodes[owner].label.removeprefix("WH")
        if words and label in _CHUNKS:
            spans.append((words[0], words[-1] + 1, label))
    return spans_to_tags(spans, len(tokens))
