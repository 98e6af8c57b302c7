"""Let each token draw on its document, at a cost that is linear in the document's length."""

from .._encoding.context import SAME_DOCUMENT, SAME_WORD
from .operations import Dropout, Operations, Value

# Saved models depend on these widths.
_USE_UNITS, _TOPIC_UNITS, _ADDED_UNITS = 48, 16, 64


def with_document(ops: Operations[Value], hidden: Value, dropout: Dropout) -> Value:
    """Append ``_ADDED_UNITS`` units of document context to each token's ``hidden`` vector.

    They read three projections of ``hidden``: the token's own, the mean over its word's other uses
    in the document, and the mean over all the document's other tokens (the topic).
    """
    dropped = ops.dropout(hidden, dropout)
    use = ops.dense("uses", dropped, _USE_UNITS)
    other_uses = ops.mean_of_others(use, SAME_WORD)
    topic = ops.mean_of_others(ops.dense("topic", dropped, _TOPIC_UNITS), SAME_DOCUMENT)
    added = ops.dense("document", ops.concatenate(use, other_uses, topic), _ADDED_UNITS)
    return ops.concatenate(hidden, ops.activate(added, "relu"))
