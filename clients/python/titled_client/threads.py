"""Running the user's blocking code."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import Context
from typing import TypeVar

T = TypeVar("T")


def in_thread(job: Callable[[], T]) -> Future[T]:
    """Runs `job` with no context variable set.

    A pool would not do: a job may wait for another job, and a stuck one must not hold up exit.
    """
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(job())
        except BaseException as error:
            # SystemExit would stop the event loop that waits, and StopIteration would hang it.
            passable = isinstance(error, Exception) and not isinstance(error, StopIteration)
            future.set_exception(error if passable else RuntimeError(repr(error)))

    threading.Thread(target=Context().run, args=(run,), name="titled", daemon=True).start()
    return future
