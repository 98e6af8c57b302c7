"""Read and write tagged corpora and labelling tools' files, and stream plain text."""

from ._annotations.reader import read_annotations
from ._annotations.writer import write_annotations
from ._conll import read_conll
from ._conllu import read_conllu
from ._corpus import TextCorpus
from ._csv import read_csv
from ._labelled_texts import read_labelled_texts
from ._props import read_predicates, read_props
from ._records.reader import RecordReader, read_records
from ._records.record import Record
from ._records.writer import write_records
from ._write import write_conll

__all__ = [
    "Record",
    "RecordReader",
    "TextCorpus",
    "read_annotations",
    "read_conll",
    "read_conllu",
    "read_csv",
    "read_labelled_texts",
    "read_predicates",
    "read_props",
    "read_records",
    "write_annotations",
    "write_conll",
    "write_records",
]
