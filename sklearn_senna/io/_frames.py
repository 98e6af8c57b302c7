"""Take the cells of a pandas DataFrame, without importing pandas."""

from typing import Any


def is_frame(source: Any) -> bool:
    return hasattr(source, "columns") and hasattr(source, "iloc")


def frame_cells(frame: Any) -> tuple[list[str], list[list[Any]]]:
    """Give the columns' names and the rows, with None for what is missing."""
    cells = frame.to_numpy(dtype=object, copy=True)
    cells[frame.isna().to_numpy(dtype=bool)] = None
    return list(map(str, frame.columns)), cells.tolist()
