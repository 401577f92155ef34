// A program on HSA alone: pool allocations on the host and on every GPU, asynchronous copies, and failures.
#include "hsa_machine.h"
#include "pattern.h"

enum {
    SIZE = 100000
};

#define TOO_MUCH ((size_t)1 << 46)

static void *allocate_on_host(const struct machine *machine)
{
    void *block;
    CHECK(hsa_amd_memory_pool_allocate(machine->host.pool, SIZE, 0, &block));
    expect("allocate api=hsa_amd_memory_pool_allocate memory=pinned address=%p size=%d", block, SIZE);
    return block;
}

static void free_block(void *block)
{
    CHECK(hsa_amd_memory_pool_free(block));
    expect("free api=hsa_amd_memory_pool_free address=%p", block);
}

static void expect_copy(void *to, void *from, const char *sides)
{
    expect("copy api=hsa_amd_memory_async_copy async=true source=%p destination=%p size=%d %s", from, to,
           SIZE, sides);
}

static void round_trip(const struct machine *machine, int ordinal)
{
    hsa_agent_t cpu = machine->host.agent, gpu = machine->gpus[ordinal].agent;
    void *outgoing = allocate_on_host(machine), *incoming = allocate_on_host(machine), *block;
    size_t size = (size_t)SIZE * (size_t)(ordinal + 1);
    CHECK(hsa_amd_memory_pool_allocate(machine->gpus[ordinal].pool, size, 0, &block));
    expect("allocate api=hsa_amd_memory_pool_allocate memory=device device=%d address=%p size=%zu", ordinal,
           block, size);
    CHECK(hsa_amd_agents_allow_access(1, &gpu, NULL, outgoing));
    CHECK(hsa_amd_agents_allow_access(1, &gpu, NULL, incoming));

    // Both copies are queued before their bytes exist, so a call that waited for its copy would never return.
    hsa_signal_t written, uploaded, downloaded;
    CHECK(hsa_signal_create(1, 0, NULL, &written));
    CHECK(hsa_signal_create(1, 0, NULL, &uploaded));
    CHECK(hsa_signal_create(1, 0, NULL, &downloaded));
    CHECK(hsa_amd_memory_async_copy(block, gpu, outgoing, cpu, SIZE, 1, &written, uploaded));
    expect_copy(block, outgoing, "direction=HtoD source_type=pinned destination_type=device");
    CHECK(hsa_amd_memory_async_copy(incoming, cpu, block, gpu, SIZE, 1, &uploaded, downloaded));
    expect_copy(incoming, block, "direction=DtoH source_type=device destination_type=pinned");

    pattern_write(outgoing, SIZE, (unsigned)ordinal);
    hsa_signal_store_screlease(written, 0);
    await_zero(downloaded);
    REQUIRE(pattern_holds(incoming, SIZE, (unsigned)ordinal));

    CHECK(hsa_signal_destroy(written));
    CHECK(hsa_signal_destroy(uploaded));
    CHECK(hsa_signal_destroy(downloaded));
    free_block(block);
    free_block(incoming);
    free_block(outgoing);
}

static void failures(const struct machine *machine)
{
    void *block;
    hsa_amd_memory_pool_t pool = machine->gpus[0].pool;
    hsa_status_t refused = HSA_STATUS_ERROR_INVALID_ALLOCATION;
    CHECK_STATUS(hsa_amd_memory_pool_allocate(pool, TOO_MUCH, 0, &block), refused);
    expect("allocate api=hsa_amd_memory_pool_allocate memory=device device=0 size=%zu", TOO_MUCH);
    CHECK_STATUS(hsa_amd_memory_pool_allocate(pool, 4096, 0, NULL), HSA_STATUS_ERROR_INVALID_ARGUMENT);
    expect("allocate api=hsa_amd_memory_pool_allocate size=4096");
    CHECK_STATUS(hsa_amd_memory_pool_free(&block), refused);
    expect("free api=hsa_amd_memory_pool_free address=%p", (void *)&block);
    CHECK(hsa_amd_memory_pool_free(NULL));
}

int main(void)
{
    // The real runtime has new handles for its pools when it is started again.
    for (int life = 0; life < 2; life++) {
        struct machine machine;
        start_hsa(&machine);
        for (int ordinal = 0; ordinal < machine.gpu_count; ordinal++)
            round_trip(&machine, ordinal);
        failures(&machine);
        CHECK(hsa_shut_down());
    }
    return 0;
}
