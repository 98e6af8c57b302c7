"""Keep forks, SIGTERM and Ctrl-C from leaving a lock held or a job half done."""

import inspect
import os
import signal
import threading
import time
import traceback
import weakref
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType


class _Gate:
    """Makes a fork wait until no thread is inside ``with no_fork():``, as when it predicts.

    A child has only the thread that forked. A lock that another held, be it ours, Numba's or the
    BLAS library's, would stay locked for ever. Each thread has a lock of its own here, so that
    they do not wait for each other.
    """

    def __init__(self) -> None:
        self.renew()

    def renew(self) -> None:
        self._of_thread = threading.local()
        self._locks: weakref.WeakSet[threading.RLock] = weakref.WeakSet()
        self._entrance = threading.Lock()
        self._held: list[threading.RLock] = []

    def __call__(self) -> AbstractContextManager[bool]:
        if self._held:  # a fork is waiting, and a busy thread would never let it in
            time.sleep(0.001)
        try:
            return self._of_thread.lock
        except AttributeError:
            self._of_thread.lock = threading.RLock()
            with self._entrance:
                self._locks.add(self._of_thread.lock)
            return self._of_thread.lock

    def close(self) -> None:
        """Before a fork, take every thread's lock. ``open`` releases them in the parent."""
        self._entrance.acquire()
        for lock in list(self._locks):
            self._held.append(lock)
            lock.acquire()

    def open(self) -> None:
        while self._held:
            self._held.pop().release()
        self._entrance.release()


no_fork = _Gate()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=no_fork.close, after_in_parent=no_fork.open, after_in_child=no_fork.renew
    )


class _Terminated(BaseException):
    """Unwinds the stack on SIGTERM."""


@contextmanager
def cleaning_up_if_killed() -> Iterator[None]:
    """Let ``finally`` clauses run before SIGTERM ends the process, unless the caller handles it."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL:
        yield
        return

    def unwind(number: int, frame: FrameType | None) -> None:
        raise _Terminated

    signal.signal(signal.SIGTERM, unwind)
    try:
        yield
    except _Terminated:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.raise_signal(signal.SIGTERM)
        raise SystemExit(128 + signal.SIGTERM) from None  # a container's first process ignores it
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def is_one_of_many_fits() -> bool:
    """Tell whether a search, a cross-validation or an ensemble made this call.

    They all loop through joblib, and would take an interrupted fit for a finished one.
    """
    from joblib import Parallel
    from sklearn.model_selection import GridSearchCV

    loops = {inspect.unwrap(method).__code__ for method in (Parallel.__call__, GridSearchCV.fit)}
    return any(frame.f_code in loops for frame, _ in traceback.walk_stack(None))
