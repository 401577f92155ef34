"""frames.py SCENARIO...: the ways in which Python can come to call the GPU."""

import asyncio
import atexit
import ctypes
import gc
import os
import random
import sys
import threading
import time
import types
from typing import Any, AsyncIterator, Callable, Generator

from gpu import allocate, context, driver


def compiled(source: str, name: str, file: str = "<made>") -> Any:
    scope = {"allocate": allocate}
    exec(compile(source, file, "exec"), scope)
    return scope.pop(name)


def recurse(depth: int, then: Callable[[], int] = allocate) -> int:
    return recurse(depth - 1, then) if depth else then()


class Tensor:
    def __init__(self) -> None:
        allocate()

    def __getitem__(self, index: int) -> int:
        return allocate()

    def __del__(self) -> None:
        allocate()


def calls() -> None:
    for _ in range(100):  # Until the interpreter has specialised these, and puts a shim under __init__.
        Tensor()[0]
    [allocate() for _ in range(2)]
    sorted(range(2), key=lambda _: allocate())
    try:
        raise ValueError
    except ValueError:
        allocate()
    finally:
        allocate()


def lines() -> None:
    """Line tables with long jumps both ways, long lines, and more bytes than a record holds."""
    chance = random.Random(1)
    pieces = ["x = 1", "x = [allocate]" + " + [x]" * 80, "max(0,\n\n allocate(\n),\n 1)", "allocate()"]
    pieces += ["for _ in range(\n allocate() + 2):" + "\n" * 300 + "  allocate()", "\n" * 200, "\n" * 5000]
    body = "".join(f" {chance.choice(pieces)}\n" for _ in range(600))
    compiled("def long():\n x = 0\n" + body, "long")()


def generators() -> None:
    def inner() -> Generator[int, None, None]:
        try:
            yield allocate()
        except ValueError:
            yield allocate()
        finally:
            allocate()

    def outer() -> Generator[int, None, None]:
        yield from inner()

    for _ in range(20):
        for _ in outer():
            allocate()
    thrown = outer()
    next(thrown)
    thrown.throw(ValueError())
    thrown.close()
    sum(allocate() for _ in range(2))


def coroutines() -> None:
    async def stream() -> AsyncIterator[int]:
        await asyncio.sleep(0)
        yield allocate()

    async def task() -> None:
        async for _ in stream():
            allocate()

    async def both() -> None:
        await asyncio.gather(task(), task())
        await task()

    asyncio.run(both())


def threads() -> None:
    def work(depth: int) -> None:
        for _ in range(50):
            recurse(depth)

    threading.stack_size(64 * 1024)
    workers = [threading.Thread(target=work, args=(depth,)) for depth in range(4)]
    for worker in workers:
        worker.start()
    while any(worker.is_alive() for worker in workers):
        compiled("def churn(): pass", "churn")()
        gc.collect(0)


def callbacks() -> None:
    relay = ctypes.CDLL(os.environ["RELAY"]).relay
    callback = ctypes.CFUNCTYPE(ctypes.c_int)

    def second() -> int:
        return int(relay(callback(allocate)))

    def first() -> int:
        return recurse(1, second)

    relay(callback(first))


def names() -> None:
    class Text(str):
        pass

    for name, file in ("größe", "é.py"), ("分配", "模型/层.py"), ("𠮷", "🙂.py"):
        compiled(f"def {name}(): allocate()", name, file)()
    renamed = compiled("def plain(): allocate()", "plain")
    renamed.__code__ = renamed.__code__.replace(co_name=Text("not compact"), co_filename=Text("ü.py"))
    renamed()


def short_lived() -> None:
    """Each takes the address of a recent one, and within a series they differ in one thing only."""
    addresses = set()
    for index in range(5000):
        name, file, before, within = (index % 250 * (index // 1250 == series) for series in range(4))
        source = "\n" * before + f"def f{name:03}():\n" + "\n" * within + " allocate()"
        function = compiled(source, f"f{name:03}", f"file{file:03}.py")
        addresses.add(id(function.__code__))
        function()
        del function
    assert len(addresses) < 500


def displaced() -> None:
    """Another tool gives code objects a destructor that does not call the one before it."""
    destructor = ctypes.c_void_p.from_address(id(types.CodeType) + 48)
    victim = compiled("def victim(): allocate()", "victim")
    address, template = id(victim.__code__), victim.__code__.replace(co_name="heir")
    for _ in range(2):  # One line calls both, so that only their names tell the stacks apart.
        assert id(victim.__code__) == address
        victim()
        destructor.value = ctypes.cast(ctypes.pythonapi.PyObject_Free, ctypes.c_void_p).value
        victim = None
        victim = types.FunctionType(template.replace(), {"allocate": allocate})


def forks() -> None:
    for round in range(3):
        child = os.fork() if round == 1 else None
        recurse(2)
        if child == 0:
            os._exit(0)
        if child:
            assert os.waitpid(child, 0)[1] == 0


def exit_handler() -> None:
    atexit.register(recurse, 2)


def deep() -> None:
    recurse(900)


def too_deep() -> None:
    sys.setrecursionlimit(5000)
    recurse(2000)


def shutdown() -> None:
    """Daemon threads are in the midst of calls as the interpreter ends, and a destructor makes one more."""

    class Late:
        def __init__(self) -> None:
            self.call, self.arguments = driver.cuMemAlloc_v2, (ctypes.byref(ctypes.c_uint64()), 777777)

        def __del__(self) -> None:
            self.call(*self.arguments)

    def spin() -> int:
        driver.cuCtxSetCurrent(context)
        started.release()
        while True:
            time.sleep(0.0001)
            driver.cuMemFree_v2(ctypes.c_uint64(1))

    allocate()
    setattr(sys, "late", Late())
    started = threading.Semaphore(0)
    for _ in range(3):
        threading.Thread(target=recurse, args=(20, spin), daemon=True).start()
        started.acquire()


for scenario in sys.argv[1:]:
    globals()[scenario]()
