"""Read and write tagged corpora and labelling tools' files, and stream records of raw text."""

from ._analyses.writer import write_analyses
from ._annotations.reader import read_annotations
from ._annotations.writer import write_annotations
from ._conll import read_conll
from ._conllu import read_conllu
from ._corpus import TextCorpus
from ._csv import read_csv
from ._entries import read_terms
from ._labelled import LabelledData, read_labelled
from ._labelled_texts import read_labelled_texts
from ._props import read_predicates, read_props
from ._records.reader import RecordReader, read_records
from ._records.record import Record
from ._records.writer import write_records
from ._write import write_conll
from ._write_labelled import write_labelled

__all__ = [
    "LabelledData",
    "Record",
    "RecordReader",
    "TextCorpus",
    "read_annotations",
    "read_conll",
    "read_conllu",
    "read_csv",
    "read_labelled",
    "read_labelled_texts",
    "read_predicates",
    "read_props",
    "read_records",
    "read_terms",
    "write_analyses",
    "write_annotations",
    "write_conll",
    "write_labelled",
    "write_records",
]
