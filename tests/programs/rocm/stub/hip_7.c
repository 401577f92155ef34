// What only the stub can serve: HIP 7's copies and lookups, its lasting errors, mipmaps, imports and symbols.
#include "expect.h"
#include "runtime.h"

static char host[4096], symbol[64];
static void *block;

// clang-format off
static void *allocate(int (*function)(void **, size_t), int device, size_t size)
{
    void *address;
    CHECK(function(&address, size));
    expect("allocate api=hipMalloc device=%d address=%p size=%zu", device, address, size);
    return address;
}

static void lookups(void)
{
    void *functions[4], *other;
    CHECK(hipGetProcAddress("hipMalloc", &functions[0], 701, 0, NULL));
    CHECK(hipGetProcAddress_spt("hipMalloc", &functions[1], 701, 0, NULL));
    CHECK(hipGetDriverEntryPoint("hipMalloc", &functions[2], 0, NULL));
    CHECK(hipGetDriverEntryPoint_spt("hipMalloc", &functions[3], 0, NULL));
    for (int i = 0; i < 4; i++)
        block = allocate(functions[i], 0, 10000);
    CHECK(hipGetDriverEntryPoint("hipMemAdvise", &other, 0, NULL));
    CHECK(hipGetDriverEntryPoint("hipMemcpyOfTheFuture", &other, 0, NULL));
}

static void batches(void *array)
{
    void *to[] = {block, host}, *from[] = {host, block};
    size_t sizes[] = {100, 200}, failed;
    CHECK(hipMemcpyBatchAsync(to, from, sizes, 2, NULL, NULL, 0, &failed, NULL));
    expect("copy api=hipMemcpyBatchAsync source=%p destination=%p size=100 direction=HtoD", (void *)host, block);
    expect("copy api=hipMemcpyBatchAsync source=%p destination=%p size=200 direction=DtoH", block, (void *)host);

    struct operand memory = {1, .pointer = {host}}, image = {2, .array = {array}}, unknown = {2, .array = {symbol}};
    struct box_copy copies[] = {{unknown, memory, {2, 3, 4}, 1, 0}, {memory, image, {2, 3, 4}, 1, 0}};
    CHECK(hipMemcpy3DBatchAsync(2, copies, &failed, 0, NULL));
    expect("copy api=hipMemcpy3DBatchAsync size=24 estimated=true direction=DtoH");
    expect("copy api=hipMemcpy3DBatchAsync source=%p destination=%p size=192 estimated=false direction=HtoD", (void *)host, array);
}

static void peers(void *array)
{
    struct peer_copy copy = {{NULL, {1, 2, 3}, {block, 16, 16, 10}, 0}, {array, {0, 0, 0}, {NULL, 0, 0, 0}, 1}, {2, 2, 2}};
    CHECK(hipMemcpy3DPeer(&copy));
    expect("copy api=hipMemcpy3DPeer source=%p destination=%p size=32 direction=DtoD", (void *)((char *)block + 1 + 32 + 480), array);
    CHECK(hipMemcpy3DPeerAsync(&copy, CAPTURING_STREAM));
    expect("copy api=hipMemcpy3DPeerAsync size=32 captured=false");
}

static void mipmaps(void)
{
    void *flat, *layered, *level;
    struct channels two_floats = {{32, 32, 0, 0}, 2};
    CHECK(hipMallocMipmappedArray(&flat, &two_floats, (struct triple){8, 4, 0}, 4, 0));
    expect("allocate api=hipMallocMipmappedArray array=true address=%p size=%d", flat, 8 * (32 + 8 + 2 + 1));
    struct array_shape layers_of_two_halves = {{4, 4, 6}, 0x10, 2, 1};
    CHECK(hipMipmappedArrayCreate(&layered, &layers_of_two_halves, 2));
    expect("allocate api=hipMipmappedArrayCreate array=true address=%p size=%d", layered, 4 * 6 * (16 + 4));

    CHECK(hipGetMipmappedArrayLevel(&level, flat, 0));
    batches(level);
    CHECK(hipMipmappedArrayGetLevel(&level, layered, 0));
    peers(level);
    CHECK(hipFreeMipmappedArray(flat));
    expect("free api=hipFreeMipmappedArray address=%p size=344", flat);
    CHECK(hipMipmappedArrayDestroy(layered));
    expect("free api=hipMipmappedArrayDestroy address=%p size=480", layered);
}

#define TO_SYMBOL(function, ...) \
    (CHECK(function(symbol, host, 10, 4, __VA_ARGS__)), \
     expect("copy api=" #function " source=%p destination=0x0 size=10 direction=HtoD", (void *)host))
#define FROM_SYMBOL(function, ...) \
    (CHECK(function(host, symbol, 10, 4, __VA_ARGS__)), \
     expect("copy api=" #function " source=0x0 destination=%p size=10 direction=DtoH", (void *)host))

static void symbols(void)
{
    const int by_address = 4;
    TO_SYMBOL(hipMemcpyToSymbol, UP);
    TO_SYMBOL(hipMemcpyToSymbol_spt, by_address);
    TO_SYMBOL(hipMemcpyToSymbolAsync, UP, NULL);
    TO_SYMBOL(hipMemcpyToSymbolAsync_spt, UP, NULL);
    FROM_SYMBOL(hipMemcpyFromSymbol, DOWN);
    FROM_SYMBOL(hipMemcpyFromSymbol_spt, by_address);
    FROM_SYMBOL(hipMemcpyFromSymbolAsync, DOWN, NULL);
    FROM_SYMBOL(hipMemcpyFromSymbolAsync_spt, DOWN, NULL);
}

static void import(int size)
{
    void *address;
    CHECK(hipMemPoolImportPointer(&address, host, host));
    expect("allocate api=hipMemPoolImportPointer imported=true address=%p size=%d", address, size);
}

static void imports(void)
{
    void *address;
    import(IMPORTED_SIZE);
    CHECK(hipExternalMemoryGetMappedBuffer(&address, host, (unsigned long long[]){64, 5000, 0}));
    expect("allocate api=hipExternalMemoryGetMappedBuffer imported=true address=%p size=5000", address);
}

// On the second GPU the tracer's question about an import fails. That must neither plant an error nor replace one.
static void lasting_errors(void)
{
    CHECK(hipSetDevice(1));
    import(0);
    CHECK(hipPeekAtLastError());
    CHECK_STATUS(hipSetDevice(-1), INVALID_DEVICE);
    import(0);
    allocate(hipMalloc, 1, 700);
    CHECK(hipMemcpyAsync(block, host, 10, UP, host));
    expect("copy api=hipMemcpyAsync captured=false");
    CHECK(hipMemcpyAsync(block, host, 10, UP, CAPTURING_STREAM));
    expect("copy api=hipMemcpyAsync captured=true");
    CHECK(hipHostRegister(symbol, sizeof symbol, 0));
    expect("allocate api=hipHostRegister registered=true address=%p", (void *)symbol);
    expect("allocate api=hipHostRegister imported=true size=64");
    CHECK(hipExtGetLastError());
    CHECK_STATUS(hipGetLastError(), INVALID_DEVICE);

    CHECK_STATUS(hipMemcpyBatchAsync(NULL, NULL, NULL, 5, NULL, NULL, 0, NULL, NULL), INVALID_VALUE);
    expect("copy api=hipMemcpyBatchAsync size=0");
    CHECK_STATUS(hipMemcpy3DPeer(NULL), INVALID_VALUE);
    expect("copy api=hipMemcpy3DPeer size=0");
    CHECK_STATUS(hipMipmappedArrayCreate(NULL, NULL, 1), INVALID_VALUE);
    expect("allocate api=hipMipmappedArrayCreate size=0");
    CHECK_STATUS(hipExternalMemoryGetMappedBuffer(NULL, NULL, NULL), INVALID_VALUE);
    expect("allocate api=hipExternalMemoryGetMappedBuffer size=0");
    CHECK_STATUS(hipGetLastError(), INVALID_VALUE);
}

static void failures_beside_a_pool(void)
{
    void *address;
    CHECK(hipMallocFromPoolAsync(&address, 0, host, NULL));
    expect("allocate api=hipMallocFromPoolAsync pooled=true address=%p", address);
    CHECK_STATUS(hipMemPoolTrimTo(NULL, 0), INVALID_VALUE);
    CHECK_STATUS(hipExtGetLastError(), INVALID_VALUE);
    CHECK_STATUS(hipMallocFromPoolAsync(NULL, 1, host, NULL), INVALID_VALUE);
    expect("allocate api=hipMallocFromPoolAsync size=1");
    CHECK_STATUS(hipExtGetLastError(), INVALID_VALUE);
}

static void managed_pool(void)
{
    void *pool, *address;
    CHECK(hipMemPoolCreate(&pool, &(struct pool_properties){MANAGED, 0, {1, 1}}));
    CHECK(hipMallocFromPoolAsync(&address, 0, pool, NULL));
    expect("allocate api=hipMallocFromPoolAsync memory=managed device=1 address=%p", address);
}

// The second GPU is current, so that is where both are.
static void handles(void)
{
    uint64_t handle;
    for (int location = 1; location <= 2; location++) { // the first GPU, and the host
        CHECK(hipMemCreate(&handle, 4096, &(struct pool_properties){1, 0, {location, 0}}, 0));
        expect("allocate api=hipMemCreate memory=device device=1 size=4096");
    }
}

static void questions_beside_a_capture(void)
{
    void *address;
    int mode = 0;
    CHECK(hipSetDevice(0));
    CHECK_STATUS(hipGetLastError(), INVALID_VALUE);
    CHECK(hipStreamBeginCapture(CAPTURING_STREAM, 0));
    CHECK(hipMallocFromPoolAsync(&address, 0, host, NULL));
    expect("allocate api=hipMallocFromPoolAsync pooled=true captured=false address=%p", address);
    import(IMPORTED_SIZE);
    CHECK(hipStreamEndCapture(CAPTURING_STREAM, &address));
    CHECK(hipGetLastError());
    CHECK(hipThreadExchangeStreamCaptureMode(&mode));
    REQUIRE(mode == 0);
}
// clang-format on

static void blind_spots(void)
{
    CHECK(hipMemPrefetchAsync(host, 1, 0, NULL));
    CHECK(hipMemPrefetchAsync_v2(host, 1, (struct location){1, 0}, 0, NULL));
    CHECK(hipGraphNodeSetParams(host, (int[64]){0}));
}

int main(void)
{
    lookups();
    mipmaps();
    symbols();
    imports();
    blind_spots();
    lasting_errors();
    failures_beside_a_pool();
    managed_pool();
    handles();
    questions_beside_a_capture();
    return 0;
}
