"""Check the caller's raw texts."""

from collections.abc import Iterable

from scipy.sparse import issparse

from .._utils.messages import brief
from .._utils.types import Document
from .sentences import is_sequence


def check_documents(X: Iterable[Document], name: str = "X") -> list[Document]:
    """Give ``X`` as a list of texts or token lists, refusing a string, a table or a matrix."""
    if isinstance(X, str):
        raise ValueError(
            f"{name} must be a list of texts, not one string. For a single text, pass [text]."
        )
    if not is_sequence(X):
        mend = " Pass one column of it, as in frame['text']." if hasattr(X, "columns") else ""
        raise ValueError(f"{name} must be a list of texts, not {type(X).__name__}.{mend}")
    if issparse(X):
        raise ValueError(f"{name} is a matrix; pass the texts, or use FeedForwardClassifier.")
    if getattr(X, "shape", ())[1:] == (1,):
        raise ValueError(f"{name} is a table with one column; pass the column, as in X[:, 0].")
    return list(X)


def check_text(text: object, index: int, name: str = "X") -> str:
    """Give a document that is a str, or say how to mend one that is not."""
    if isinstance(text, str):
        return text
    mend = "Give each text as a str."
    if isinstance(text, bytes):
        mend = "Decode bytes first."
    elif text is None or isinstance(text, float) or type(text).__name__ == "NAType":
        mend = "It is missing, as NaN is: drop it, or make it '' with fillna('')."
    raise ValueError(f"document {index} of {name} is {brief(text)}, not text. {mend}")


def check_texts(X: Iterable[str], name: str = "X") -> list[str]:
    return [check_text(text, index, name) for index, text in enumerate(check_documents(X, name))]
