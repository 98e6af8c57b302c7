"""Open a Parquet file, and give its rows a batch at a time."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .._utils.extras import import_extra
from .._utils.messages import file_error
from .._utils.types import FilePath, Json

_ROWS_A_BATCH = 1024


def is_parquet(path: FilePath) -> bool:
    """Tell a Parquet file by its name or by its first and last bytes. A pipe is not read."""
    if Path(path).suffix.lower() in (".parquet", ".pq"):
        return not Path(path).is_dir()
    if not os.path.isfile(path) or os.path.getsize(path) < 12:
        return False
    with open(path, "rb") as file:
        opening = file.read(4)
        file.seek(-4, os.SEEK_END)
        return opening == file.read() == b"PAR1"


@contextmanager
def _refusing_damage(path: FilePath) -> Iterator[None]:
    arrow = import_extra("pyarrow", "parquet")
    try:
        yield
    except (arrow.ArrowException, OSError, UnicodeError) as error:
        problem = f"this is no Parquet file, or it is damaged ({str(error)[:80]})."
        raise file_error(path, problem, "Copy or download it again.") from None


@contextmanager
def open_parquet(path: FilePath) -> Iterator[Any]:
    """Give a ``pyarrow.parquet.ParquetFile``, of which only the footer has been read."""
    parquet = import_extra("pyarrow.parquet", "parquet")
    # Given a name, pyarrow would also follow one such as s3://bucket/file.
    with open(path, "rb") as stream:
        with _refusing_damage(path):
            file = parquet.ParquetFile(stream)
        yield file


def parquet_batches(path: FilePath) -> Iterator[Any]:
    """Give the rows as ``pyarrow.RecordBatch`` objects, with one row group in memory at a time."""
    with open_parquet(path) as file, _refusing_damage(path):
        for group in range(file.num_row_groups):
            yield from file.iter_batches(_ROWS_A_BATCH, row_groups=[group], use_threads=False)


def parquet_rows(path: FilePath) -> Iterator[dict[str, Any]]:
    """Give each row as a dict of Python values."""
    for batch in parquet_batches(path):
        with _refusing_damage(path):
            rows = batch.to_pylist()
        yield from rows


def parquet_features(path: FilePath) -> Json:
    """Give Hugging Face's description of the columns, which has the names of numbered labels."""
    with open_parquet(path) as file:
        described = (file.schema_arrow.metadata or {}).get(b"huggingface", b"")
    try:
        return dict(json.loads(described)["info"]["features"])
    except (TypeError, ValueError, KeyError):
        return {}
