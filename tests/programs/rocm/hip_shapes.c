// Arrays, and copies of rows, boxes and symbols. The bytes are checked on arrival, which proves each layout.
#include "hip_releases.h"
#include "pattern.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

// Every copy moves WIDTH bytes, or ROWS of them, or SLICES of those.
enum {
    WIDTH = 64,
    ROWS = 4,
    SLICES = 3,
    PITCH = 256,
    FLAT = WIDTH * ROWS,
    BOX = FLAT * SLICES
};

// The types of functions that are newer than HIP 5.2.
hipError_t like_array_to_host_async(void *, hipArray_t, size_t, size_t, hipStream_t);
hipError_t like_host_to_array_async(hipArray_t, size_t, const void *, size_t, hipStream_t);
hipError_t like_array_to_array(hipArray_t, size_t, hipArray_t, size_t, size_t);
hipError_t like_rows_between_arrays(hipArray_t, size_t, size_t, hipArray_t, size_t, size_t, size_t, size_t,
                                    hipMemcpyKind);

/** HIP_MEMCPY3D from HIP 6 on. */
struct wide_box {
    struct {
        size_t x, y, z, level;
        int type;
        void *host, *device, *array;
        size_t pitch, rows;
    } from, to;
    size_t width, height, depth;
};

static const hipMemcpyKind up = hipMemcpyHostToDevice, down = hipMemcpyDeviceToHost;
static const hipChannelFormatDesc floats = {32, 0, 0, 0, hipChannelFormatKindFloat};
static char sent[BOX], received[BOX];
static struct buffer outgoing = {sent, "pageable"}, incoming = {received, "pageable"}, block;
static bool is_6;

/** Make a copy, and expect it under the name @api. Keep it on one line. */
#define COPIED(api, call, to, from, size) (CHECK(call), expect_copy(api, to, from, size, ""))
#define COPY(function, arguments, to, from, size) COPIED(#function, function arguments, to, from, size)
#define COPY_TWIN(function, arguments, to, from, size) \
    COPIED(#function "_spt", TWIN(function) arguments, to, from, size)
#define COPY_NEWER(function, like, arguments, to, from, size) \
    COPIED(#function, NEWER(function, like) arguments, to, from, size)

static void require_arrival(size_t size)
{
    static unsigned seed;
    CHECK(hipDeviceSynchronize());
    REQUIRE(pattern_holds(received, size, seed));
    pattern_write(sent, BOX, ++seed);
}

static struct buffer expect_array(const char *api, hipArray_t array, int size)
{
    expect("allocate api=%s memory=device device=0 array=true estimated=true address=%p size=%d", api,
           (void *)array, size);
    return (struct buffer){array, "device"};
}

static void free_array(hipArray_t array)
{
    CHECK(hipFreeArray(array));
    expect("free api=hipFreeArray array=true address=%p", (void *)array);
}

// clang-format off
static void rows(void)
{
    void *gpu = block.address;
    COPY(hipMemcpy2D, (gpu, PITCH, sent, WIDTH, WIDTH, ROWS, up), block, outgoing, FLAT);
    COPY(hipMemcpy2DAsync, (received, WIDTH, gpu, PITCH, WIDTH, ROWS, down, NULL), incoming, block, FLAT);
    require_arrival(FLAT);
    COPY_TWIN(hipMemcpy2D, (gpu, PITCH, sent, WIDTH, WIDTH, ROWS, up), block, outgoing, FLAT);
    if (is_6) {
        COPY_TWIN(hipMemcpy2DAsync, (received, WIDTH, gpu, PITCH, WIDTH, ROWS, down, NULL), incoming, block, FLAT);
        require_arrival(FLAT);
    }
}

static void rows_of_arrays(void)
{
    hipArray_t first, second;
    HIP_ARRAY_DESCRIPTOR wanted = {WIDTH / 4, ROWS, HIP_AD_FORMAT_FLOAT, 1};
    CHECK(hipMallocArray(&first, &floats, WIDTH / 4, ROWS, 0));
    struct buffer array = expect_array("hipMallocArray", first, FLAT);
    CHECK(hipArrayCreate(&second, &wanted));
    struct buffer other = expect_array("hipArrayCreate", second, FLAT);

    COPY(hipMemcpy2DToArray, (first, 0, 0, sent, WIDTH, WIDTH, ROWS, up), array, outgoing, FLAT);
    COPY(hipMemcpy2DFromArray, (received, WIDTH, first, 0, 0, WIDTH, ROWS, down), incoming, array, FLAT);
    require_arrival(FLAT);
    COPY(hipMemcpy2DToArrayAsync, (first, 0, 0, sent, WIDTH, WIDTH, ROWS, up, NULL), array, outgoing, FLAT);
    COPY(hipMemcpy2DFromArrayAsync, (received, WIDTH, first, 0, 0, WIDTH, ROWS, down, NULL), incoming, array, FLAT);
    require_arrival(FLAT);
    COPY_TWIN(hipMemcpy2DToArray, (first, 0, 0, sent, WIDTH, WIDTH, ROWS, up), array, outgoing, FLAT);
    COPY_TWIN(hipMemcpy2DFromArray, (received, WIDTH, first, 0, 0, WIDTH, ROWS, down), incoming, array, FLAT);
    require_arrival(FLAT);
    COPY(hipMemcpyToArray, (first, 0, 0, sent, FLAT, up), array, outgoing, FLAT);
    COPY(hipMemcpyFromArray, (received, first, 0, 0, FLAT, down), incoming, array, FLAT);
    require_arrival(FLAT);
    if (is_6) {
        COPY_TWIN(hipMemcpy2DToArrayAsync, (first, 0, 0, sent, WIDTH, WIDTH, ROWS, up, NULL), array, outgoing, FLAT);
        COPY_TWIN(hipMemcpy2DFromArrayAsync, (received, WIDTH, first, 0, 0, WIDTH, ROWS, down, NULL), incoming, array, FLAT);
        CHECK(hipDeviceSynchronize());
        COPY_NEWER(hipMemcpy2DArrayToArray, like_rows_between_arrays, (second, 0, 0, first, 0, 0, WIDTH, ROWS, hipMemcpyDeviceToDevice), other, array, FLAT);
        COPY_TWIN(hipMemcpyFromArray, (received, second, 0, 0, FLAT, down), incoming, other, FLAT);
        require_arrival(FLAT);
    }
    free_array(first);
    CHECK(hipArrayDestroy(second));
    expect("free api=hipArrayDestroy array=true address=%p size=%d", (void *)second, FLAT);
}

static void lines_of_arrays(void)
{
    hipArray_t first, second;
    CHECK(hipMallocArray(&first, &floats, WIDTH / 4, 0, 0));
    struct buffer array = expect_array("hipMallocArray", first, WIDTH);
    CHECK(hipMallocArray(&second, &floats, WIDTH / 4, 0, 0));
    struct buffer other = expect_array("hipMallocArray", second, WIDTH);

    COPY(hipMemcpyHtoA, (first, 0, sent, WIDTH), array, outgoing, WIDTH);
    COPY(hipMemcpyAtoH, (received, first, 0, WIDTH), incoming, array, WIDTH);
    require_arrival(WIDTH);
    if (is_6) {
        COPY_NEWER(hipMemcpyHtoAAsync, like_host_to_array_async, (first, 0, sent, WIDTH, NULL), array, outgoing, WIDTH);
        COPY_NEWER(hipMemcpyAtoD, hipMemcpyAtoH, (block.address, first, 0, WIDTH), block, array, WIDTH);
        COPY_NEWER(hipMemcpyDtoA, hipMemcpyHtoA, (second, 0, block.address, WIDTH), other, block, WIDTH);
        COPY_NEWER(hipMemcpyAtoA, like_array_to_array, (first, 0, second, 0, WIDTH), array, other, WIDTH);
        COPY_NEWER(hipMemcpyAtoHAsync, like_array_to_host_async, (received, first, 0, WIDTH, NULL), incoming, array, WIDTH);
        require_arrival(WIDTH);
    }
    free_array(first);
    free_array(second);
}

static void boxes(void)
{
    hipArray_t first, second;
    hipExtent elements = {WIDTH / 4, ROWS, SLICES};
    HIP_ARRAY3D_DESCRIPTOR wanted = {WIDTH / 8, ROWS, SLICES, HIP_AD_FORMAT_UNSIGNED_INT16, 4, 0};
    CHECK(hipMalloc3DArray(&first, &floats, elements, 0));
    struct buffer array = expect_array("hipMalloc3DArray", first, BOX);
    CHECK(hipArray3DCreate(&second, &wanted));
    struct buffer other = expect_array("hipArray3DCreate", second, BOX);

    hipPitchedPtr source = {sent, WIDTH, WIDTH, ROWS}, target = {received, WIDTH, WIDTH, ROWS};
    hipMemcpy3DParms in = {.srcPtr = source, .dstArray = first, .extent = elements, .kind = up};
    hipMemcpy3DParms out = {.srcArray = first, .dstPtr = target, .extent = elements, .kind = down};
    COPY(hipMemcpy3D, (&in), array, outgoing, BOX);
    COPY(hipMemcpy3DAsync, (&out, NULL), incoming, array, BOX);
    require_arrival(BOX);

    in.dstArray = out.srcArray = second;
    in.extent.width = out.extent.width = WIDTH / 8;
    COPY_TWIN(hipMemcpy3D, (&in), other, outgoing, BOX);
    if (is_6) {
        COPY_TWIN(hipMemcpy3DAsync, (&out, NULL), incoming, other, BOX);
        require_arrival(BOX);
    }

    // With no array, the width is in bytes.
    struct buffer corner = {(char *)block.address + 8 + PITCH + 5 * PITCH, "device"};
    hipMemcpy3DParms plain = {.srcPtr = source, .dstPos = {8, 1, 1}, .dstPtr = {block.address, PITCH, PITCH, 5}, .extent = {WIDTH, ROWS, SLICES}, .kind = up};
    COPY(hipMemcpy3D, (&plain), corner, outgoing, BOX);
    free_array(first);
    free_array(second);
}

// Each side also holds a decoy in the field that the other release's numbering would choose.
static void driver_copies(void)
{
    hipMemoryType host = (hipMemoryType)(is_6 ? 1 : 0), device = (hipMemoryType)(is_6 ? 2 : 1), in_array = (hipMemoryType)(is_6 ? 10 : 2);
    void *gpu = block.address, *decoy = &is_6;
    hipArray_t handle;
    CHECK(hipMallocArray(&handle, &floats, WIDTH / 4, ROWS, 0));
    struct buffer array = expect_array("hipMallocArray", handle, FLAT), corner = {(char *)gpu + 8 + 2 * PITCH, "device"};

    hip_Memcpy2D in = {0, 0, host, sent, decoy, NULL, WIDTH, 8, 2, device, decoy, gpu, NULL, PITCH, WIDTH, ROWS};
    hip_Memcpy2D back = {8, 2, device, decoy, gpu, NULL, PITCH, 0, 0, host, received, decoy, NULL, WIDTH, WIDTH, ROWS};
    hip_Memcpy2D fill = {0, 0, host, sent, decoy, NULL, WIDTH, 0, 0, in_array, decoy, decoy, handle, 0, WIDTH, ROWS};
    hip_Memcpy2D out = {0, 0, in_array, decoy, decoy, handle, 0, 0, 0, host, received, decoy, NULL, WIDTH, WIDTH, ROWS};
    COPY(hipDrvMemcpy2DUnaligned, (&in), corner, outgoing, FLAT);
    COPY(hipMemcpyParam2D, (&back), incoming, corner, FLAT);
    require_arrival(FLAT);
    COPY(hipMemcpyParam2D, (&fill), array, outgoing, FLAT);
    COPY(hipMemcpyParam2DAsync, (&out, NULL), incoming, array, FLAT);
    require_arrival(FLAT);
    free_array(handle);

    HIP_MEMCPY3D narrow_in = {0, 0, 0, 0, host, sent, decoy, NULL, WIDTH, ROWS, 8, 1, 1, 0, device, decoy, gpu, NULL, PITCH, 5, WIDTH, ROWS, SLICES};
    HIP_MEMCPY3D narrow_out = {8, 1, 1, 0, device, decoy, gpu, NULL, PITCH, 5, 0, 0, 0, 0, host, received, decoy, NULL, WIDTH, ROWS, WIDTH, ROWS, SLICES};
    struct wide_box wide_in = {{0, 0, 0, 0, host, sent, decoy, NULL, WIDTH, ROWS}, {8, 1, 1, 0, device, decoy, gpu, NULL, PITCH, 5}, WIDTH, ROWS, SLICES};
    struct wide_box wide_out = {wide_in.to, {0, 0, 0, 0, host, received, decoy, NULL, WIDTH, ROWS}, WIDTH, ROWS, SLICES};
    corner.address = (char *)gpu + 8 + PITCH + 5 * PITCH;
    COPY(hipDrvMemcpy3D, (is_6 ? (HIP_MEMCPY3D *)&wide_in : &narrow_in), corner, outgoing, BOX);
    COPY(hipDrvMemcpy3DAsync, (is_6 ? (HIP_MEMCPY3D *)&wide_out : &narrow_out, NULL), incoming, corner, BOX);
    require_arrival(BOX);
}

/** The call fails, and leaves its own error. */
#define REFUSED(event, function, arguments) (refused(function arguments, __LINE__), expect(event " api=" #function))

static void refused(hipError_t status, int line)
{
    REQUIRE(status != hipSuccess);
    check_status(status, status, "", __FILE__, line);
    printf("line %d leaves %d\n", line, hipGetLastError());
    REQUIRE(fflush(stdout) == 0);
}

static void bad_arguments(void)
{
    hipArray_t array;
    hipMipmappedArray_t levels;
    hipExtent extent = {1, 1, 1};
    hipMemGenericAllocationHandle_t handle;
    REFUSED("copy", hipMemcpyToSymbol, (&is_6, sent, 1, 0, up));
    REFUSED("copy", hipMemcpyFromSymbolAsync, (received, &is_6, 1, 0, down, NULL));
    REFUSED("allocate", hipHostRegister, (NULL, 4096, 0));
    REFUSED("allocate", hipMallocAsync, (NULL, 4096, NULL));
    REFUSED("allocate", hipMallocFromPoolAsync, (NULL, 4096, NULL, NULL));
    REFUSED("allocate", hipMemCreate, (&handle, 4096, NULL, 0));
    if (!is_6) // HIP 5.2 itself crashes when a description is missing.
        return;
    REFUSED("allocate", hipMallocArray, (&array, NULL, 1, 1, 0));
    REFUSED("allocate", hipMallocArray, (NULL, &floats, 1, 1, 0));
    REFUSED("allocate", hipMalloc3DArray, (&array, NULL, extent, 0));
    REFUSED("allocate", hipArrayCreate, (&array, NULL));
    REFUSED("allocate", hipArray3DCreate, (&array, NULL));
    REFUSED("allocate", hipMallocMipmappedArray, (&levels, NULL, extent, 1, 0));
    REFUSED("copy", hipMemcpy3D, (NULL));
    REFUSED("copy", hipMemcpy3DAsync, (NULL, NULL));
    REFUSED("copy", hipDrvMemcpy3D, (NULL));
    // HIP 6 refuses this one without touching the last error, so an earlier one must outlive it.
    CHECK_STATUS(hipSetDevice(-1), hipErrorInvalidDevice);
    REFUSED("allocate", hipMallocMipmappedArray, (NULL, NULL, extent, 1, 0));
}
// clang-format on

int main(void)
{
    is_6 = hip_release() >= 600;
    block = allocate_device(0, 8192);
    pattern_write(sent, BOX, 0);
    rows();
    rows_of_arrays();
    lines_of_arrays();
    boxes();
    driver_copies();
    bad_arguments();
    free_buffer(block);
    return 0;
}
