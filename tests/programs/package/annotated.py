"""Keeps one buffer for each case, and prints the region in which it must be found, by its size."""

import asyncio
import contextvars
import inspect
import json
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import gpumemtrace
from gpu import Buffer
from gpumemtrace import region

kept, expected = [], {}


def take(*path):
    size = 1000 + len(kept)
    kept.append(Buffer(size))
    expected[size] = list(path)


again = region("again")


@again
def recurse(depth):
    take(*["again"] * depth)
    if depth < 3:
        recurse(depth + 1)
    take(*["again"] * depth)


@region("generator")
def generate():
    with region("inner"):
        outer = yield
        take(*outer, "generator", "inner")
        try:
            yield Buffer(1)
        except KeyError:
            take("generator", "inner")
    try:
        yield
    finally:
        take("generator")


def undecorated(name):
    with region(name):
        yield


async def task(name):
    for _ in range(2):
        with region(name):
            await asyncio.sleep(0)
            take("main", name)
        await asyncio.sleep(0)
        take("main")


@region("stream")
async def stream():
    try:
        for _ in range(3):
            await asyncio.sleep(0)
            take("main", "stream")
            yield
    finally:
        take("main", "stream")


@region("main")
async def main():
    await asyncio.gather(task("a"), task("b"))
    items = stream()
    async for _ in items:
        take("main")
        break
    await items.aclose()
    return 7


async def bystander():
    for _ in range(8):
        take()
        await asyncio.sleep(0)


async def both():
    return await asyncio.gather(main(), bystander())


async def hands_over():
    """The pool's one thread gets a copy of the context, and must not keep its regions for the next job."""
    loop = asyncio.get_running_loop()
    with ThreadPoolExecutor(1) as pool:
        with region("request"):
            await loop.run_in_executor(pool, contextvars.copy_context().run, again(take), "again")
            take("request")
        await loop.run_in_executor(pool, take)


def in_thread(barrier):
    take()
    with again:
        barrier.wait()
        take("again")
        barrier.wait()
    take()


recurse(1)

steps = generate()
next(steps)
take()
with region("caller"):
    yielded = weakref.ref(steps.send(["caller"]))
    assert yielded() is None
    take("caller")
steps.throw(KeyError())
steps.close()

first, second = undecorated("first"), undecorated("second")
next(first), next(second), next(first, None)
take("second")
second.close()

assert asyncio.run(both()) == [7, None]
asyncio.run(hands_over())

with again:
    meeting = threading.Barrier(2)
    thread = threading.Thread(target=in_thread, args=[meeting])
    thread.start()
    meeting.wait()
    meeting.wait()
    thread.join()
    take("again")

try:
    with region("né\0\udc80"):
        take("né\\0\\udc80")
        raise KeyError
except KeyError:
    take()

gpumemtrace.mark("done")
gpumemtrace.label(kept[0], "array")
gpumemtrace.label(kept[1].pointer.value + 8, "address")
gpumemtrace.label(kept[2].pointer, "pointer")
gpumemtrace.label(None, "nothing")

assert inspect.isgeneratorfunction(generate) and inspect.iscoroutinefunction(main)
assert inspect.isasyncgenfunction(stream) and list(inspect.signature(recurse).parameters) == ["depth"]
json.dump(expected, sys.stdout)
