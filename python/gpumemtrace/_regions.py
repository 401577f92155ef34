"""Keeps the library's regions in step with Python's. Used only when the program is traced.

The library has one stack of regions for each thread. Python has one for each context, so for each asyncio task
too, and a generator takes its own along when it is suspended.
"""

from __future__ import annotations

import functools
import inspect
import sys
import threading
from contextvars import Context, ContextVar
from typing import Any, AsyncGenerator, Awaitable, Callable, Generator, Tuple

from . import _library

# Outermost first. Each `region` object has a name object of its own, by which its entries are known.
Names = Tuple[bytearray, ...]

# With the thread that opened them. A context can be copied to a pool's thread, which nothing tells when the job ends.
_open: ContextVar[tuple[object, Names]] = ContextVar("gpumemtrace_regions")
_follows_tasks = False


class _Thread(threading.local):
    base: Names = ()  # The test or the cell, which holds whatever task runs meanwhile.
    pushed: Names = ()

    def __init__(self) -> None:
        self.identity = object()


_thread = _Thread()


def _names(context: Context | None = None) -> Names:
    """This thread's open regions in `context`, or in the current one."""
    opener, names = _open.get((None, ())) if context is None else context.get(_open, (None, ()))
    return names if opener is _thread.identity else ()


def _show(names: Names) -> None:
    """Bring the library's stack for this thread into line with `names`."""
    assert _library.annotate is not None
    old, new = _thread.pushed, _thread.base + names
    if old == new:
        return
    _thread.pushed = new
    kept = min(len(old), len(new))
    while old[:kept] != new[:kept]:
        kept -= 1
    for _ in old[kept:]:
        _library.annotate(_library.POP, None, None, 0)
    for name in new[kept:]:
        _library.annotate(_library.PUSH, bytes(name), None, 0)


def _set(names: Names) -> None:
    _open.set((_thread.identity, names))
    _show(names)


def _follow_tasks() -> None:
    """asyncio has no hook for a switch of tasks, but each goes through Handle._run."""
    global _follows_tasks
    events = sys.modules.get("asyncio.events")
    if not hasattr(events, "_get_running_loop") or events is None or events._get_running_loop() is None:
        return
    _follows_tasks = True
    run = events.Handle._run

    @functools.wraps(run)
    def run_in_regions(handle: Any) -> Any:
        _show(_names(getattr(handle, "_context", None)))
        try:
            return run(handle)
        finally:
            _show(_names())

    events.Handle._run = run_in_regions


def enter(name: bytearray) -> None:
    if not _follows_tasks:
        _follow_tasks()
    _set(_names() + (name,))


def leave(name: bytearray) -> None:
    """It need not be the innermost, as when two generators are inside a `with` each."""
    names = _names()
    for place in reversed(range(len(names))):
        if names[place] is name:
            _set(names[:place] + names[place + 1:])
            return


def set_base(name: str | None) -> None:
    _thread.base = () if name is None else (bytearray(_library.encode(name)),)
    _show(_names())


class _Resumable:
    """The regions of one generator or coroutine, which are open only while it runs."""

    def __init__(self, name: bytearray) -> None:
        self._names: Names = (name,)

    def resume(self, method: Callable[..., Any], box: list[Any]) -> Any:
        if not _follows_tasks:
            _follow_tasks()
        outer = _names()
        _set(outer + self._names)
        try:
            return method(box.pop())
        finally:
            self._names = _names()[len(outer):]
            _set(outer)

    def drive(self, steps: Any) -> Generator[Any, Any, Any]:
        """As `yield from steps`. Values travel in boxes, so that no variable here keeps a tensor alive."""
        method, box = steps.send, [None]
        while True:
            try:
                box.append(self.resume(method, box))
            except StopIteration as stop:
                return stop.value
            try:
                method = steps.send
                box.append((yield box.pop()))
            except GeneratorExit:
                self.resume(lambda _: steps.close(), [None])
                raise
            except BaseException as error:
                method = steps.throw
                box.append(error)  # type: ignore[arg-type]


class _Driven:
    def __init__(self, resumable: _Resumable, awaitable: Awaitable[Any]) -> None:
        self._steps = resumable.drive(awaitable.__await__())

    def __await__(self) -> Generator[Any, Any, Any]:
        return self._steps


def wrap(function: Callable[..., Any], name: bytearray, is_recorded: Callable[[], bool]) -> Callable[..., Any]:
    """`function`, of the same kind, with all that it runs inside the region."""

    def call(*arguments: Any, **keywords: Any) -> Any:
        if not is_recorded():
            return function(*arguments, **keywords)
        enter(name)
        try:
            return function(*arguments, **keywords)
        finally:
            leave(name)

    def generate(*arguments: Any, **keywords: Any) -> Generator[Any, Any, Any]:
        steps = _Resumable(name).drive(function(*arguments, **keywords))
        del arguments, keywords
        return (yield from steps)

    async def wait(*arguments: Any, **keywords: Any) -> Any:
        driven = _Driven(_Resumable(name), function(*arguments, **keywords))
        del arguments, keywords
        return await driven

    async def generate_async(*arguments: Any, **keywords: Any) -> AsyncGenerator[Any, Any]:
        resumable, items = _Resumable(name), function(*arguments, **keywords)
        del arguments, keywords
        method, box = items.asend, [None]
        while True:
            try:
                box.append(await _Driven(resumable, method(box.pop())))
            except StopAsyncIteration:
                return
            try:
                method = items.asend
                box.append((yield box.pop()))
            except GeneratorExit:
                await _Driven(resumable, items.aclose())
                raise
            except BaseException as error:
                method = items.athrow
                box.append(error)  # type: ignore[arg-type]

    wrapper: Callable[..., Any] = call
    if inspect.isgeneratorfunction(function):
        wrapper = generate
    elif inspect.iscoroutinefunction(function):
        wrapper = wait
    elif inspect.isasyncgenfunction(function):
        wrapper = generate_async
    # torch.compile keeps a few compilations for each code object, which all decorated functions would share.
    wrapper.__code__ = wrapper.__code__.replace()
    return functools.wraps(function)(wrapper)
