/* Asynchronous copies on CUDA or HIP, for device times. The argument names a case. */
#include <pthread.h>
#include <semaphore.h>

#include "cases.h"

#ifdef __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#define PIN(address, size) hipHostMalloc(address, size, 0)
#else
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#define PIN(address, size) cudaMallocHost(address, size)
#endif

#define MIB ((size_t)1 << 20)
#define ROOM (256 * MIB)

static void *host, *device;
static GPU(Stream_t) stream;

static void start(void)
{
    CHECK(PIN(&host, ROOM));
    CHECK(GPU(Malloc)(&device, ROOM));
    CHECK(GPU(StreamCreateWithFlags)(&stream, GPU(StreamNonBlocking)));
}

static void upload(size_t size, GPU(Stream_t) on)
{
    CHECK(GPU(MemcpyAsync)(device, host, size, GPU(MemcpyHostToDevice), on));
    expect("copy size=%zu async=true direction=HtoD", size);
}

/** A call at which finished copies are collected. */
static void allocate(void)
{
    void *block;
    CHECK(GPU(Malloc)(&block, 4096));
}

static GPU(Event_t) mark(void)
{
    GPU(Event_t) event;
    CHECK(GPU(EventCreateWithFlags)(&event, GPU(EventDisableTiming)));
    CHECK(GPU(EventRecord)(event, stream));
    return event;
}

/** Wait by a call that is not wrapped. */
static void poll_until(GPU(Event_t) event)
{
    while (GPU(EventQuery)(event) == GPU(ErrorNotReady))
        usleep(1000);
    CHECK(GPU(EventDestroy)(event));
}

static void queue(void)
{
    upload(MIB, 0);
    CHECK(GPU(DeviceSynchronize)());
    for (size_t size = 2 * MIB; size <= 8 * MIB; size *= 2)
        upload(size, stream);
    poll_until(mark()); // Only the exit is left to collect them.
}

static void many(void)
{
    for (size_t i = 1; i <= 10000; i++) {
        upload(i, stream);
        if (i % 300 == 0)
            CHECK(GPU(StreamSynchronize)(stream));
    }
    CHECK(GPU(StreamSynchronize)(stream));
}

static void reset(void)
{
    upload(MIB, stream);
    poll_until(mark());
    CHECK(GPU(DeviceReset)());
    start();
    upload(2 * MIB, stream);
    CHECK(GPU(StreamSynchronize)(stream));
}

/**
 * Where the second copy takes minutes, any wait for it shows. Those behind it are more than the pool holds.
 */
static void unfinished(void)
{
    upload(MIB / 16, stream);
    GPU(Event_t) first = mark();
    upload(ROOM, stream);
    poll_until(first);
    allocate();
#ifdef __HIP_PLATFORM_AMD__
    _exit(0); // HIP itself waits, both when its queue is full and at exit.
#else
    for (int i = 0; i < 600; i++)
        upload(1024, stream);
#endif
}

static void *copy_aside(void *aside)
{
    for (size_t i = 0; i < 4; i++)
        upload(2 * MIB + i, *(GPU(Stream_t) *)aside);
    return NULL;
}

static void capture(void)
{
    GPU(Stream_t) aside;
    GPU(Graph_t) graph;
    pthread_t thread;
    CHECK(GPU(StreamCreateWithFlags)(&aside, GPU(StreamNonBlocking)));
    upload(MIB, stream);
    CHECK(GPU(StreamBeginCapture)(stream, GPU(StreamCaptureModeGlobal)));
    upload(3 * MIB, stream);
    REQUIRE(pthread_create(&thread, NULL, copy_aside, &aside) == 0 && pthread_join(thread, NULL) == 0);
    upload(3 * MIB, stream);
    CHECK(GPU(StreamEndCapture)(stream, &graph));
#ifdef __HIP_PLATFORM_AMD__
    size_t nodes;
    CHECK(hipGraphGetNodes(graph, NULL, &nodes));
    REQUIRE(nodes == 2);
#endif
    CHECK(GPU(DeviceSynchronize)());
}

static void print_last_error(void)
{
    printf("last error %d\n", (int)GPU(PeekAtLastError)());
}

static void errors(void)
{
    void *block;
    upload(8 * MIB, stream);
    print_last_error();
    upload(MIB, stream);
    print_last_error();
    REQUIRE(GPU(Malloc)(&block, (size_t)1 << 46) != 0);
    print_last_error();
    upload(2 * MIB, stream);
    print_last_error();
    REQUIRE(GPU(MemcpyAsync)(NULL, host, MIB, GPU(MemcpyHostToDevice), stream) != 0);
    print_last_error();
    CHECK(GPU(StreamSynchronize)(stream));
    print_last_error();
    (void)GPU(GetLastError)();
}

#ifdef __HIP_PLATFORM_AMD__
static sem_t entered, may_leave;

static void block(hipStream_t on, hipError_t status, void *data)
{
    (void)on, (void)status, (void)data;
    sem_post(&entered);
    sem_wait(&may_leave);
}

/** One of HIP's own threads waits for the program, while a copy on another stream ends. */
static void callback(void)
{
    int version;
    CHECK(hipRuntimeGetVersion(&version));
    printf("HIP %d\n", version / 10000000);
    hipStream_t aside;
    REQUIRE(sem_init(&entered, 0, 0) == 0 && sem_init(&may_leave, 0, 0) == 0);
    CHECK(hipStreamCreateWithFlags(&aside, hipStreamNonBlocking));
    CHECK(hipStreamAddCallback(aside, block, NULL, 0));
    sem_wait(&entered);
    upload(MIB, stream);
    poll_until(mark());
    allocate();
    sem_post(&may_leave);
    CHECK(hipDeviceSynchronize());
}
#endif

int main(int count, char **arguments)
{
    static const struct named_case cases[] = {CASE(queue),
                                              CASE(many),
                                              CASE(reset),
                                              CASE(unfinished),
                                              CASE(capture),
                                              CASE(errors),
#ifdef __HIP_PLATFORM_AMD__
                                              CASE(callback),
#endif
                                              {0}};
    start();
    return run_case(cases, count, arguments);
}
