"""Read and write tagged corpora and labelling tools' files, and stream plain text."""

from sklearn_senna.io._annotations.reader import read_annotations
from sklearn_senna.io._annotations.writer import write_annotations
from sklearn_senna.io._conll import read_conll
from sklearn_senna.io._conllu import read_conllu
from sklearn_senna.io._corpus import TextCorpus
from sklearn_senna.io._csv import read_csv
from sklearn_senna.io._props import read_predicates, read_props
from sklearn_senna.io._write import write_conll

__all__ = [
    "TextCorpus",
    "read_annotations",
    "read_conll",
    "read_conllu",
    "read_csv",
    "read_predicates",
    "read_props",
    "write_annotations",
    "write_conll",
]
