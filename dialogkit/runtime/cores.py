"""Sharing the processor's cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MOST_CORES = 8
_WORKERS = 2
_thread = threading.local()


def own_cores() -> int:
    """How many cores a network that this thread runs should use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    asked = os.environ.get("OMP_NUM_THREADS", "")
    cores = int(asked) if asked.isdecimal() else min(cores, _MOST_CORES)
    return max(cores // getattr(_thread, "workers", 1), 1)


def overlapped(work: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """`map` on two threads with half the cores each, reading only a little ahead.

    Networks run without the interpreter's lock, so one item's Python overlaps with the other's network.
    """
    items = iter(items)
    first = list(islice(items, _WORKERS))
    if len(first) < _WORKERS or own_cores() < _WORKERS:
        yield from map(work, chain(first, items))
        return
    with ThreadPoolExecutor(_WORKERS, initializer=setattr, initargs=(_thread, "workers", _WORKERS)) as workers:
        pending = deque[Future[R]]()
        for item in chain(first, items):
            pending.append(workers.submit(work, item))
            if len(pending) > _WORKERS:
                yield pending.popleft().result()
        for rest in pending:
            yield rest.result()
