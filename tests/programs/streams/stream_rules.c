/* Streams, events and the small kinds of work, outside any capture. */
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

static void properties(void)
{
    int least, greatest, number;
    unsigned flags;
    unsigned long long id, other_id;
    cudaStream_t urgent, plain;
    CHECK(cudaSetDevice(1));
    CHECK(cuCtxGetStreamPriorityRange(&least, &greatest));
    CHECK(cudaStreamCreateWithPriority(&urgent, cudaStreamNonBlocking, -1000));
    CHECK(cudaStreamCreateWithPriority(&plain, 0, 1000));
    CHECK(cudaStreamGetPriority(urgent, POISON(number)));
    REQUIRE(number == greatest);
    CHECK(cudaStreamGetPriority(plain, POISON(number)));
    REQUIRE(number == least);
    CHECK(cudaStreamGetFlags(urgent, POISON(flags)));
    REQUIRE(flags == cudaStreamNonBlocking);
    CHECK(cudaStreamGetFlags(0, POISON(flags)));
    REQUIRE(flags == cudaStreamDefault);

    cudaStreamAttrValue value = {.accessPolicyWindow = {.num_bytes = 4096}};
    CHECK(cudaStreamSetAttribute(urgent, cudaStreamAttributeAccessPolicyWindow, &value));
    CHECK(cudaStreamCopyAttributes(plain, urgent));
    CHECK(cudaStreamGetAttribute(plain, cudaStreamAttributeAccessPolicyWindow, POISON(value)));
    REQUIRE(value.accessPolicyWindow.num_bytes == 4096);
    CHECK(cudaStreamGetAttribute(0, cudaStreamAttributeAccessPolicyWindow, POISON(value)));
    REQUIRE(value.accessPolicyWindow.num_bytes == 0);

    CHECK(cudaSetDevice(0));
    CHECK(cudaStreamGetDevice(plain, POISON(number)));
    REQUIRE(number == 1);
    CHECK(cudaStreamGetId(plain, POISON(id)));
    CHECK(cudaStreamGetId(plain, &other_id));
    REQUIRE(id == other_id);
    CHECK(cudaStreamDestroy(plain)); // An id is not used again, though the handle may be.
    CHECK(cudaStreamGetId(new_stream(), POISON(other_id)));
    REQUIRE(id != other_id);
}

static void called_back(cudaStream_t stream, cudaError_t status, void *wanted)
{
    leave_letter(stream == wanted && status == cudaSuccess ? "b" : "?");
}

static void host_functions(void)
{
    cudaStream_t stream = new_stream();
    CHECK(cudaLaunchHostFunc(stream, leave_letter, "a"));
    CHECK(cudaStreamAddCallback(stream, called_back, stream, 0));
    REQUIRE(ran("ab"));
    CHECK(cudaStreamAddCallback(0, called_back, NULL, 0));
    REQUIRE(ran("b"));
    CHECK_STATUS(cudaStreamAddCallback(stream, called_back, NULL, 1), cudaErrorInvalidValue);
}

static void values(void)
{
    int *numbers = new_numbers();
    CUdeviceptr start = (uintptr_t)numbers;
    CHECK(cuStreamWriteValue64(0, start, 0x200000001, 0));
    CHECK(cuStreamWriteValue32(0, start, 7, 0));
    CHECK(cuStreamWaitValue32(0, start, 7, CU_STREAM_WAIT_VALUE_EQ));
    REQUIRE(read_number(numbers) == 7 && read_number(numbers + 1) == 2);
    CUstreamBatchMemOpParams batch[] = {
        {.writeValue = {.operation = CU_STREAM_MEM_OP_WRITE_VALUE_32, .address = start + 8, .value = 9}},
        {.waitValue = {.operation = CU_STREAM_MEM_OP_WAIT_VALUE_32, .address = start + 8, .value = 3}}};
    CHECK(cuStreamBatchMemOp(0, 2, batch, 0));
    REQUIRE(read_number(numbers + 2) == 9);
    CHECK_STATUS(cuStreamWriteValue32(0, (uintptr_t)batch, 7, 0), CUDA_ERROR_INVALID_VALUE);
}

static void events(void)
{
    cudaEvent_t event, opened;
    cudaIpcEventHandle_t handle;
    CHECK_STATUS(cudaEventCreateWithFlags(&event, cudaEventInterprocess), cudaErrorInvalidValue);
    REQUIRE(cudaIpcGetEventHandle(&handle, new_event()) != cudaSuccess);
    CHECK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
    CHECK(cudaEventRecordWithFlags(event, 0, cudaEventRecordDefault));
    REQUIRE(cudaIpcOpenEventHandle(&opened, *POISON(handle)) != cudaSuccess);
    CHECK(cudaIpcGetEventHandle(&handle, event));
    CHECK_STATUS(cudaIpcOpenEventHandle(&opened, handle), cudaErrorDeviceUninitialized); // It is our own.
}

static void event_of_a_parent(void)
{
    cudaEvent_t event, opened;
    cudaIpcEventHandle_t handle;
    CHECK(cudaEventCreateWithFlags(&event, cudaEventInterprocess | cudaEventDisableTiming));
    CHECK(cudaIpcGetEventHandle(&handle, event));
    pid_t child = fork();
    if (!child) {
        CHECK(cudaIpcOpenEventHandle(POISON(opened), handle));
        CHECK(cudaStreamWaitEvent(0, opened, 0));
        CHECK(cudaEventSynchronize(opened));
        CHECK(cudaEventDestroy(opened));
        _exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

/** The test sets a bandwidth at which the copy takes hours. */
static void waiting(void)
{
    static char bytes[256];
    cudaStream_t busy = new_stream(), waiter = new_stream();
    cudaEvent_t event = new_event();
    void *block;
    CHECK(cudaMalloc(&block, sizeof bytes));
    for (int round = 0; round < 100; round++)
        CHECK(cudaMemcpyAsync(block, bytes, sizeof bytes, cudaMemcpyHostToDevice, busy));
    CHECK(cudaEventRecord(event, busy));
    CHECK(cudaStreamQuery(waiter));
    CHECK(cudaStreamWaitEvent(waiter, event, 0));
    CHECK_STATUS(cudaStreamQuery(waiter), cudaErrorNotReady);
}

int main(int count, char **words)
{
    static const struct named_case cases[] = {
        CASE(properties),        CASE(host_functions), CASE(values), CASE(events),
        CASE(event_of_a_parent), CASE(waiting),        {0}};
    return run_case(cases, count, words);
}
