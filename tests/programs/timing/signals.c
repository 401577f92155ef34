/* Each way in which a program uses the completion signals of its HSA copies. A copy of N MiB is case N. */
#include "rocm/hsa_machine.h"

#define MIB ((size_t)1 << 20)

static struct machine machine;
static void *host, *device;

static hsa_signal_t signal_at(hsa_signal_value_t value)
{
    hsa_signal_t signal;
    CHECK(hsa_signal_create(value, 0, NULL, &signal));
    return signal;
}

static void upload(size_t mebibytes, const hsa_signal_t *gate, hsa_signal_t done)
{
    CHECK(hsa_amd_memory_async_copy(device, machine.gpus[0].agent, host, machine.host.agent, mebibytes * MIB,
                                    gate != NULL, gate, done));
}

static void start(void)
{
    start_hsa(&machine);
    CHECK(hsa_amd_memory_pool_allocate(machine.host.pool, 8 * MIB, 0, &host));
    CHECK(hsa_amd_memory_pool_allocate(machine.gpus[0].pool, 8 * MIB, 0, &device));
    CHECK(hsa_amd_agents_allow_access(1, &machine.gpus[0].agent, NULL, host));
}

int main(void)
{
    start();
    hsa_signal_t reused = signal_at(1);
    upload(1, NULL, reused);
    await_zero(reused);
    hsa_signal_store_screlease(reused, 1);
    upload(2, NULL, reused);
    await_zero(reused);
    CHECK(hsa_signal_destroy(reused));

    hsa_signal_t gate = signal_at(1), shared = signal_at(1);
    upload(3, &gate, shared);
    hsa_signal_add_screlease(shared, 1);
    upload(4, &gate, shared);
    REQUIRE(hsa_signal_load_scacquire(shared) == 2);
    hsa_signal_store_screlease(gate, 0);
    await_zero(shared);

    hsa_signal_t before_shutdown = signal_at(1);
    upload(5, NULL, before_shutdown);
    await_zero(before_shutdown);
    CHECK(hsa_shut_down());

    start();
    hsa_signal_t before_exit = signal_at(1), never = signal_at(1);
    upload(6, NULL, before_exit);
    upload(7, &never, signal_at(1));
    await_zero(before_exit);
    return 0;
}
