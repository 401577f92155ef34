/*
 * Lists the devices, and checks what only the mock promises: exact capacity, free untouched pages, address
 * reuse.
 */
#include <cuda.h>
#include <sys/resource.h>

#include "common.h"

static CUcontext context;

static void print_device(CUdevice device)
{
    char name[64], pci[16];
    CUuuid uuid;
    size_t capacity;
    CHECK(cuDeviceGetName(name, sizeof name, device));
    CHECK(cuDeviceGetPCIBusId(pci, sizeof pci, device));
    CHECK(cuDeviceGetUuid(&uuid, device));
    CHECK(cuDeviceTotalMem(&capacity, device));
    for (int index = 0; index < 16; index++)
        printf("%02x", (unsigned char)uuid.bytes[index]);
    printf("\t%s\t%zu\t%s\n", pci, capacity, name);
}

static void *allocate_on_thread(void *block)
{
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuMemAlloc(block, 2 << 20));
    CHECK(cuMemFree(*(CUdeviceptr *)block));
    return NULL;
}

static void check_reuse(void)
{
    CUdeviceptr ours, theirs;
    pthread_t thread;
    allocate_on_thread(&ours);
    REQUIRE(pthread_create(&thread, NULL, allocate_on_thread, &theirs) == 0 &&
            pthread_join(thread, NULL) == 0);
    REQUIRE(ours == theirs);
}

static void check_capacity(void)
{
    size_t available, capacity;
    CUdeviceptr most, last, managed;
    CHECK(cuMemGetInfo(&available, &capacity));
    CHECK(cuMemAlloc(&most, capacity - 100));
    CHECK_STATUS(cuMemAlloc(&last, 101), CUDA_ERROR_OUT_OF_MEMORY);
    CHECK(cuMemAlloc(&last, 100));
    CHECK(cuMemAllocManaged(&managed, capacity, CU_MEM_ATTACH_GLOBAL));
    CHECK(cuMemsetD8(most + capacity - 101, 1, 1));
    CHECK(cuMemFree(last));
    CHECK(cuMemGetInfo(&available, &capacity));
    REQUIRE(available == 100);

    struct rusage usage;
    REQUIRE(getrusage(RUSAGE_SELF, &usage) == 0 && usage.ru_maxrss < 1 << 20); // KiB
}

int main(void)
{
    int count;
    CHECK(cuInit(0));
    CHECK(cuDeviceGetCount(&count));
    for (CUdevice device = 0; device < count; device++)
        print_device(device);
    CHECK(cuDevicePrimaryCtxRetain(&context, 0));
    check_reuse();
    check_capacity();
    return 0;
}
