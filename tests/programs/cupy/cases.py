"""cases.py CASE: use CuPy's pools, and print what they say of themselves as JSON."""

import gc
import json
import os
import random
import sys
import threading

import on_mock

MIB = 2**20
cupy = on_mock.import_cupy()
pool = on_mock.main_pool()


def array(size):
    return cupy.ndarray(size, "uint8")


def end_with(*pools, **more):
    """Nothing is freed, so the trace ends in the state that was printed."""
    used, total = sum(each.used_bytes() for each in pools), sum(each.total_bytes() for each in pools)
    print(json.dumps({"used": used, "total": total, **more}), flush=True)
    os._exit(0)


def shuffle():
    """Chunks are split, merged, reused and given back, by several threads and on two streams."""
    choose, live, peaks = random.Random(1), [], {"peak_used": 0, "peak_total": 0}

    def work():
        for step in range(200):
            if live and choose.random() < 0.45:
                live.pop(choose.randrange(len(live)))
            else:
                live.append(array(choose.choice([0, 1, 513, 70000, 3 * MIB]) * choose.randint(1, 9)))
            peaks["peak_used"] = max(peaks["peak_used"], pool.used_bytes())
            peaks["peak_total"] = max(peaks["peak_total"], pool.total_bytes())
            if step % 90 == 0:
                pool.free_all_blocks()

    work()
    with on_mock.new_stream():
        work()
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    del live[::2]
    pool.free_all_blocks()
    end_with(pool, **peaks)


def reuse():
    first = array(8 * MIB)
    del first
    kept = [array(5 * MIB)]  # line: five
    kept.append(cupy.empty(2 * MIB, "uint8"))  # line: two
    thread = threading.Thread(target=lambda: kept.append(array(MIB)))  # line: one
    thread.start()
    thread.join()
    end_with(pool)


def kernels():
    """Temporaries come and go inside CuPy, so a hook of the program's own finds the peak."""
    used = []

    class Watcher(cupy.cuda.MemoryHook):
        def malloc_postprocess(self, **_):
            used.append(pool.used_bytes())

    with Watcher():
        matrix = cupy.ones((700, 900))
        result = cupy.sort(cupy.exp(matrix * 2 + 1), axis=0).cumsum(axis=1)
    end_with(pool, peak_used=max(used), shape=result.shape)


def loop():
    """Each line makes two arrays, and a view keeps one of them whole."""
    image, corners = cupy.ones(2 * MIB, "float32"), []
    for _ in range(40):
        image = image * 0.5 + 1
        corners.append((cupy.abs(image) ** 2)[:4])  # line: loop


def fill_a_list():
    return [array(3 * MIB) for _ in range(50)]


def several_pools():
    second, managed = on_mock.new_pool(), on_mock.new_pool(managed=True)
    on_top = cupy.cuda.MemoryPool(second.malloc)
    kept = [array(MIB), second.malloc(2 * MIB), managed.malloc(4 * MIB)]
    on_top.malloc(16 * MIB)
    kept += [on_top.malloc(3 * MIB), on_top.malloc(5 * MIB)]
    on_top.malloc(MIB)
    end_with(pool, second, managed=managed.used_bytes())


def on_the_drivers_pool():
    on_top = cupy.cuda.MemoryPool(cupy.cuda.malloc_async)
    on_top.malloc(64 * MIB)
    kept = on_top.malloc(40 * MIB)
    end_with(on_top, size=kept.mem.size)


def pool_that_dies():
    short_lived = on_mock.new_pool()
    block = short_lived.malloc(8 * MIB)
    del short_lived
    gc.collect()
    del block
    kept = array(MIB)
    end_with(pool, size=kept.size)


def fork():
    kept = [array(4 * MIB)]
    if os.fork() == 0:
        kept.clear()
        kept += [array(MIB), array(16 * MIB)]
        os._exit(0)
    _, status = os.wait()
    end_with(pool, status=status)


def over_limit():
    pool.set_limit(size=100 * MIB)
    return array(60 * MIB), array(70 * MIB)  # line: over_limit


def managed_over_limit():
    managed = on_mock.new_pool(managed=True)
    managed.set_limit(size=100 * MIB)
    return managed.malloc(60 * MIB), managed.malloc(70 * MIB)  # line: managed_over_limit


def first_array():
    return array(70 * MIB)  # line: first_array


def over_card():
    return array(600 * MIB), array(700 * MIB)  # line: over_card


def over_card_twice_removed():
    on_top = cupy.cuda.MemoryPool(pool.malloc)
    return on_top.malloc(600 * MIB), on_top.malloc(700 * MIB)  # line: over_card_twice_removed


def other_stream():
    """The small array keeps the stream's segment from going back to the driver."""
    with on_mock.new_stream():
        array(800 * MIB)
        small = array(MIB)
    return small, array(700 * MIB)  # line: other_stream


def cache_is_emptied():
    """The driver refuses, and CuPy gives back its cache and asks again."""
    array(600 * MIB)
    kept = array(700 * MIB)
    end_with(pool, size=kept.size)


def interrupted():
    def interrupt(size):
        raise KeyboardInterrupt

    kept = array(MIB)
    try:
        cupy.cuda.MemoryPool(interrupt).malloc(MIB)
    except KeyboardInterrupt:
        end_with(pool, size=kept.size)


def beside_torch():
    import torch

    def allocate(size, device):
        return torch.cuda.caching_allocator_alloc(size, device)

    from_torch = cupy.cuda.PythonFunctionAllocator(allocate, lambda at, _: torch.cuda.caching_allocator_delete(at))
    on_top = cupy.cuda.MemoryPool(from_torch.malloc)
    kept = [torch.empty(4 * MIB, dtype=torch.uint8, device="cuda"), array(7 * MIB), from_torch.malloc(2 * MIB)]
    on_top.malloc(12 * MIB)
    kept += [on_top.malloc(3 * MIB), on_top.malloc(MIB)]
    on_top.malloc(30 * MIB)
    on_top.free_all_blocks()
    end_with(pool, tensors=torch.cuda.memory_allocated(), segments=torch.cuda.memory_reserved())


def observe():
    """Print all that the program can see of its hooks and exceptions, and end with arrays alive."""
    hooks = cupy.cuda.memory_hook
    print(list(sys.modules), hooks._has_memory_hooks(), sorted(vars(hooks)), sorted(vars(cupy.cuda.MemoryHook)))
    array(MIB)
    print(hooks._has_memory_hooks(), hooks.get_memory_hooks())

    def talker(method):
        return lambda self, **words: print(self.name, method, sorted(words), words["mem_size"])

    methods = {name: talker(name) for name in vars(cupy.cuda.MemoryHook) if name.endswith("process")}
    outer, inner = (type(name, (cupy.cuda.MemoryHook,), {**methods, "name": name})() for name in ("outer", "inner"))
    with outer, inner:
        print(list(hooks.get_memory_hooks()))
        array(2 * MIB)
        thread = threading.Thread(target=array, args=[3 * MIB])
        thread.start()
        thread.join()

    for method in "malloc_preprocess", "alloc_preprocess", "alloc_postprocess", "malloc_postprocess":
        try:
            with type("Failing", (cupy.cuda.MemoryHook,), {method: lambda self, **_: 1 / 0})():
                array(9 * MIB)
        except ZeroDivisionError as error:
            print(method, repr(error), pool.used_bytes(), pool.total_bytes())

    try:
        print(array(MIB), {}["freed while this is raised"])
    except KeyError:
        pool.set_limit(size=20 * MIB)
        try:
            array(30 * MIB)
        except cupy.cuda.memory.OutOfMemoryError as error:
            print(error, repr(error.__context__))
        print(sys.exc_info()[0], pool.used_bytes())

    class Late:
        def __del__(self, malloc=pool.malloc, write=os.write):
            write(1, b"%d bytes at shutdown\n" % malloc(1000).mem.size)

    local = threading.local()
    thread = threading.Thread(target=lambda: setattr(local, "array", array(MIB)))
    thread.start()
    thread.join()
    pool.set_limit(size=0)
    print(list(sys.modules), pool.used_bytes(), flush=True)
    return array(30 * MIB), Late()


kept_alive = globals()[sys.argv[1]]()
