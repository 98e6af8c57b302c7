"""Keep a language model's answers by key, so that none is paid for twice."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..._utils.types import FilePath

_CACHE_FILE = "language_model.sqlite"


class AnswerCache:
    """One tagger's answers: in the folder that a call names, and only without one in memory."""

    def __init__(self) -> None:
        self._in_memory: dict[str, str] = {}
        self._files: set[Path] = set()  # those of all the folders that calls have named

    def find(self, folder: FilePath | None, keys: Collection[str]) -> dict[str, str]:
        """Give the known answers among ``keys``. Those kept elsewhere are copied to ``folder``."""
        found, other_files = {}, set(self._files)
        if folder is not None:
            found = _read(path := _file_in(folder), keys)
            self._files.add(path)
            other_files.discard(path)
        missing = [key for key in keys if key not in found]
        elsewhere = {key: self._in_memory[key] for key in missing if key in self._in_memory}
        for path in filter(Path.exists, other_files):
            with suppress(OSError):  # a folder that is no longer named may have been given up
                elsewhere |= _read(path, missing)
        if folder is not None and elsewhere:
            self.keep(folder, elsewhere)
        return found | elsewhere

    def keep(self, folder: FilePath | None, answers: Mapping[str, str]) -> None:
        if folder is None:
            self._in_memory.update(answers)
            return
        rows = [(key, json.dumps(answer)) for key, answer in answers.items()]
        try:
            with _opened(_file_in(folder)) as database:
                database.executemany("INSERT OR IGNORE INTO answers VALUES (?, ?)", rows)
        except OSError:
            self._in_memory.update(answers)  # they have been paid for
            raise


def _file_in(folder: FilePath) -> Path:
    """Give the path of a cache folder's database."""
    return Path(folder, _CACHE_FILE).absolute()


def _read(path: Path, keys: Iterable[str]) -> dict[str, str]:
    """Give the answers that a database has among ``keys``."""
    query = "SELECT answer FROM answers WHERE key = ?"
    with _opened(path) as database:
        return {key: json.loads(row[0]) for key in keys for row in database.execute(query, [key])}


@contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Open a database, making it if need be, and commit what is written to it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer)")
            yield database
            database.commit()
    except sqlite3.Error as error:
        raise OSError(f"{path} cannot be used ({error}). Choose another cache.") from None
