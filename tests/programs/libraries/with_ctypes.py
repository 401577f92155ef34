"""Use a stand-in as the argument says, and print what it answered. Device memory is read through the runtime."""
import ctypes
import json
import os
import sys
from ctypes import byref, c_float, c_int, c_size_t, c_uint64, c_void_p

runtime = ctypes.CDLL("libcudart.so.13")
INT32, SUM = 2, 0


def must(status):
    assert status == 0, status


def result(kind, function, *arguments):
    value = kind()
    must(function(*arguments, byref(value)))
    return value


def on_device(*values):
    block = c_void_p()
    must(runtime.cudaMalloc(byref(block), c_size_t(4 * len(values))))
    must(runtime.cudaMemcpy(block, (c_int * len(values))(*values), c_size_t(4 * len(values)), 1))
    return block


def read(block, count):
    values = (c_int * count)()
    must(runtime.cudaMemcpy(values, block, c_size_t(4 * count), 2))
    return list(values)


def cublas():
    library = ctypes.CDLL("libcublas.so.13")
    block, numbers, back = on_device(*[0] * 8), (c_int * 8)(*range(1, 9)), (c_int * 8)()
    must(library.cublasSetMatrix(2, 2, 4, numbers, 3, block, 4))
    matrix = read(block, 8)
    must(library.cublasSetVector(8, 4, numbers, 1, block, 1))
    must(library.cublasGetVectorAsync(3, 4, block, 3, back, 2, None))
    return matrix, list(back)


def handles():
    must(runtime.cudaFree(on_device(1, 2)))
    for file, suffix in ("libcublas.so.13", "_v2"), ("libcudnn.so.9", ""):
        library, name = ctypes.CDLL(file), file[3:].split(".")[0]
        must(library[f"{name}Destroy{suffix}"](result(c_void_p, library[f"{name}Create{suffix}"])))


def cublaslt():
    """The numbers are those of NVIDIA's header."""
    library = ctypes.CDLL("libcublasLt.so.13")
    layout, product = c_void_p(), c_void_p()
    must(library.cublasLtMatrixLayoutCreate(byref(layout), 14, c_uint64(30), c_uint64(20), c_uint64(32)))
    must(library.cublasLtMatrixLayoutSetAttribute(layout, 6, byref(c_uint64(640)), c_size_t(8)))
    must(library.cublasLtMatmulDescCreate(byref(product), 68, 2))
    must(library.cublasLtMatmulDescSetAttribute(product, 2, byref(c_int(1)), c_size_t(4)))

    def get(function, descriptor, number):
        value, size = c_uint64(), c_size_t()
        must(function(descriptor, number, None, c_size_t(0), byref(size)))
        must(function(descriptor, number, byref(value), size, None))
        return value.value

    return [
        [get(library.cublasLtMatrixLayoutGetAttribute, layout, number) for number in range(7)],
        [get(library.cublasLtMatmulDescGetAttribute, product, number) for number in (0, 1, 2, 7)],
    ]


def links():
    library = ctypes.CDLL("libnvidia-ml.so.1")
    must(library.nvmlInit_v2())
    gpu = result(c_void_p, library.nvmlDeviceGetHandleByIndex_v2, 0)
    fields = (c_int * 20)(*[7] * 20)  # Two of ten words: the id is the first, and the status and value follow the type.
    fields[0], fields[10] = 91, 1
    must(library.nvmlDeviceGetFieldValues(gpu, 2, fields))
    link = [result(c_int, library[f"nvmlDeviceGetCurrPcieLink{name}"], gpu).value for name in ("Generation", "Width")]
    return [link, fields[7:9], fields[17]]


def cublasxt():
    library = ctypes.CDLL("libcublas.so.13")
    handle, two, three, upper = result(c_void_p, library.cublasXtCreate), c_size_t(2), c_size_t(3), 1
    given, product, triangle = ((c_float * 6)(*[7] * 6) for _ in range(3))
    must(library.cublasXtSgemm(handle, 0, 0, two, two, two, given, given, two, given, two, given, product, three))
    must(library.cublasXtSsyrk(handle, upper, 0, two, two, given, given, two, given, triangle, three))
    return list(product), list(triangle)


def cufft():
    library = ctypes.CDLL("libcufft.so.12")
    plan, work, data = result(c_int, library.cufftCreate), (c_size_t * 3)(7, 7, 7), c_void_p()
    back, complex_to_complex, in_place = (c_float * 40)(), 0x29, 2
    must(library.cufftXtSetGPUs(plan, 2, (c_int * 2)(1, 0)))
    must(library.cufftMakePlan2d(plan, 5, 4, complex_to_complex, work))
    must(library.cufftXtMalloc(plan, byref(data), in_place))
    must(library.cufftXtMemcpy(plan, data, (c_float * 40)(*range(40)), 0))
    must(library.cufftXtMemcpy(plan, back, data, 1))
    must(library.cufftXtFree(data))
    must(library.cufftDestroy(plan))
    return list(work), list(back)


def npp():
    with open("/proc/self/maps") as maps:
        preloaded = "libnpp" in maps.read()
    images, signals = ctypes.CDLL(os.environ["NPP_FOLDER"] + "/libnppisu.so.13"), ctypes.CDLL("libnpps.so.12")
    version = ctypes.CDLL("libnppc.so.13").nppGetLibVersion
    version.restype = ctypes.POINTER(c_int)
    images.nppiMalloc_16u_C3.restype = signals.nppsMalloc_32fc.restype = c_void_p
    step, levels = c_int(), (c_int * 5)()
    images.nppiFree(c_void_p(images.nppiMalloc_16u_C3(100, 10, byref(step))))
    signals.nppsFree(c_void_p(signals.nppsMalloc_32fc(c_size_t(10))))
    must(ctypes.CDLL("libnppist.so.13").nppiEvenLevelsHost_32s(levels, 5, 0, 10))
    return {"preloaded": preloaded, "step": step.value, "levels": list(levels), "major": version()[0]}


def nvjpeg():
    library = ctypes.CDLL("libnvjpeg.so.13")
    handle, outputs = result(c_void_p, library.nvjpegCreateSimple), [(c_int * count)() for count in (1, 1, 4, 4)]
    # A comment that holds a frame's marker, a Huffman table, and a frame of 301 by 200 pixels.
    jpeg = bytes.fromhex("ffd8 fffe0004ffc0 ffc4000300 ffc00011 08 00c8 012d 03 012200 021101 031101")
    statuses = [library.nvjpegGetImageInfo(handle, jpeg, c_size_t(size), *outputs) for size in range(len(jpeg) + 1)]
    must(statuses.pop())
    return [list(output) for output in outputs], sorted(set(statuses))


def nccl():
    library = ctypes.CDLL("libnccl.so.2")
    world, parts, pool = (c_void_p * 4)(), [c_void_p() for _ in range(4)], c_void_p()
    must(library.ncclCommInitAll(world, 4, None))
    for rank, (color, key) in enumerate([(7, 9), (-1, 0), (7, 5), (3, 0)]):
        must(library.ncclCommSplit(c_void_p(world[rank]), color, key, byref(parts[rank]), None))
    asked = library.ncclCommCount, library.ncclCommUserRank, library.ncclCommCuDevice
    gathered, summed = on_device(*[0] * 6), on_device(3, 4)
    must(library.ncclAllGather(summed, gathered, c_size_t(2), INT32, parts[0], None))
    must(library.ncclAllReduce(summed, summed, c_size_t(2), INT32, SUM, c_void_p(world[0]), None))
    must(library.ncclMemAlloc(byref(pool), c_size_t(12345)))
    places = [[result(c_int, function, part).value for function in asked] if part else None for part in parts]
    return places, read(gathered, 6), read(summed, 2)


def nvml():
    library = ctypes.CDLL("libnvidia-ml.so.1")
    must(library.nvmlInit_v2())
    block, free, total, bus_id = c_void_p(), c_size_t(), c_size_t(), ctypes.create_string_buffer(32)
    must(runtime.cudaMalloc(byref(block), c_size_t(1 << 30)))
    must(runtime.cudaMemGetInfo(byref(free), byref(total)))
    must(runtime.cudaDeviceGetPCIBusId(bus_id, 32, 0))
    count = result(c_int, library.nvmlDeviceGetCount_v2).value
    gpus = [result(c_void_p, library.nvmlDeviceGetHandleByIndex_v2, index) for index in range(count)]
    own = result(c_void_p, library.nvmlDeviceGetHandleByPciBusId_v2, bus_id)
    return {
        "index": result(c_int, library.nvmlDeviceGetIndex, own).value,
        "runtime": [total.value, free.value],
        "memory": [list(result(c_uint64 * 3, library.nvmlDeviceGetMemoryInfo, gpu)) for gpu in gpus],
    }


def sensors():
    """Every output starts as ones. The sizes and the version are those of NVIDIA's own Python binding."""
    library = ctypes.CDLL("libnvidia-ml.so.1")
    must(library.nvmlInit_v2())
    gpu = result(c_void_p, library.nvmlDeviceGetHandleByIndex_v2, 0)
    rates, heat, power, fabric = ((c_int * 10)(*[1] * 10) for _ in range(4))
    fabric[0] = 0x02000024
    must(library.nvmlDeviceGetUtilizationRates(gpu, rates))
    must(library.nvmlDeviceGetTemperature(gpu, 0, heat))
    must(library.nvmlDeviceGetPowerUsage(gpu, power))
    must(library.nvmlDeviceGetGpuFabricInfoV(gpu, fabric))
    return [rates[:3], heat[:2], power[:2], fabric[1:]]


def nvtx():
    library = ctypes.CDLL("libnvToolsExt.so.1")
    library.nvtxRangePushA(b"upload")
    on_device(1)
    library.nvtxRangePop()
    on_device(2, 3)


print(json.dumps(globals()[sys.argv[1]]()))
