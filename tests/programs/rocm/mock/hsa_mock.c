// What the mock HSA runtime promises of the functions that HIP does not reach. Needs one GPU of 6 MiB.
#include "rocm/hsa_machine.h"
#include "rocm/pattern.h"

enum {
    SLAB = 2 << 20,
    CAPACITY = 3 * SLAB,
    PAGE = 4096,
    MEMORY_AVAILABLE = 0xa015,
};

// Newer than ROCm 5.2's headers, and so under names of our own.
hsa_status_t reserve(char **address, size_t size, uint64_t wish, uint64_t alignment,
                     uint64_t flags) __asm__("hsa_amd_vmem_address_reserve_align");
hsa_status_t unreserve(void *address, size_t size) __asm__("hsa_amd_vmem_address_free");
hsa_status_t create(hsa_amd_memory_pool_t pool, size_t size, int type, uint64_t flags,
                    uint64_t *handle) __asm__("hsa_amd_vmem_handle_create");
hsa_status_t retain(uint64_t *handle, void *address) __asm__("hsa_amd_vmem_retain_alloc_handle");
hsa_status_t release(uint64_t handle) __asm__("hsa_amd_vmem_handle_release");
hsa_status_t export_handle(int *descriptor, uint64_t handle,
                           uint64_t flags) __asm__("hsa_amd_vmem_export_shareable_handle");
hsa_status_t import_handle(int descriptor, uint64_t *handle) __asm__("hsa_amd_vmem_import_shareable_handle");
hsa_status_t map(void *address, size_t size, size_t offset, uint64_t handle,
                 uint64_t flags) __asm__("hsa_amd_vmem_map");
hsa_status_t unmap(void *address, size_t size) __asm__("hsa_amd_vmem_unmap");

static struct place gpu;

static uint64_t used(void)
{
    uint64_t available;
    CHECK(hsa_agent_get_info(gpu.agent, (hsa_agent_info_t)MEMORY_AVAILABLE, &available));
    return CAPACITY - available;
}

static hsa_amd_pointer_info_t info_of(const void *address)
{
    hsa_amd_pointer_info_t info = {.size = sizeof info};
    CHECK(hsa_amd_pointer_info(address, &info, NULL, NULL, NULL));
    return info;
}

static void capacity(void)
{
    void *small, *rest, *large, *again;
    CHECK(hsa_amd_memory_pool_allocate(gpu.pool, 1, 0, &small));
    REQUIRE(used() == SLAB && (uintptr_t)small % SLAB == 0);
    CHECK(hsa_amd_memory_pool_allocate(gpu.pool, SLAB + 1, 0, &large));
    REQUIRE(used() == CAPACITY);
    size_t page = (size_t)getpagesize();
    CHECK_STATUS(hsa_amd_memory_pool_allocate(gpu.pool, SLAB - page + 1, 0, &rest),
                 HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    CHECK(hsa_memory_allocate((hsa_region_t){gpu.pool.handle}, SLAB - page, &rest));
    REQUIRE(rest == (char *)small + page);

    hsa_amd_pointer_info_t info = info_of((char *)rest + 5000);
    REQUIRE(info.agentBaseAddress == rest && info.sizeInBytes == SLAB - page);
    REQUIRE(info.agentOwner.handle == gpu.agent.handle);
    CHECK_STATUS(hsa_memory_free((char *)rest + 1), HSA_STATUS_ERROR_INVALID_ALLOCATION);

    char byte = 1;
    CHECK(hsa_memory_copy(small, &byte, 1));
    CHECK(hsa_memory_free(small));
    CHECK(hsa_amd_memory_pool_allocate(gpu.pool, 1, 0, &again));
    CHECK(hsa_memory_copy(&byte, again, 1));
    REQUIRE(again == small && byte == 0);

    CHECK(hsa_memory_free(large));
    CHECK(hsa_amd_memory_pool_free(rest));
    REQUIRE(used() == SLAB && info_of(rest).type == HSA_EXT_POINTER_TYPE_UNKNOWN);
    CHECK(hsa_memory_free(again));
    REQUIRE(used() == 0);
}

static void locking(void)
{
    static char host[3 * PAGE];
    char seen[100];
    void *alias;
    CHECK(hsa_amd_memory_lock(host + 7, 2 * PAGE, NULL, 0, &alias));
    REQUIRE(alias != host + 7 && info_of(alias).hostBaseAddress == host + 7);
    pattern_write(host + 7 + PAGE, sizeof seen, 1);
    CHECK(hsa_memory_copy(seen, (char *)alias + PAGE, sizeof seen));
    REQUIRE(pattern_holds(seen, sizeof seen, 1));
    CHECK(hsa_amd_memory_unlock(host + 7));
    REQUIRE(info_of(host + 7).type == HSA_EXT_POINTER_TYPE_UNKNOWN);
}

static void virtual_memory(void)
{
    char *range;
    uint64_t handle, retained, imported;
    int descriptor;
    CHECK(reserve(&range, 2 * PAGE, 0, 1 << 21, 0));
    REQUIRE((uintptr_t)range % (1 << 21) == 0 && used() == 0);
    CHECK(create(gpu.pool, PAGE, 1, 0, &handle));
    CHECK(export_handle(&descriptor, handle, 0));
    CHECK(import_handle(descriptor, &imported));
    CHECK(map(range, PAGE, 0, handle, 0));
    CHECK_STATUS(map(range, PAGE, 0, imported, 0), HSA_STATUS_ERROR_INVALID_ARGUMENT);
    CHECK(map(range + PAGE, PAGE, 0, imported, 0));
    CHECK(hsa_amd_memory_fill(range, 0x05050505, PAGE / 4));
    REQUIRE(range[2 * PAGE - 1] == 5 && used() == PAGE);

    // The memory lasts until its last handle and its last mapping are gone.
    CHECK(release(handle));
    CHECK(release(imported));
    CHECK(retain(&retained, range + 1));
    CHECK_STATUS(unreserve(range, 2 * PAGE), HSA_STATUS_ERROR_RESOURCE_FREE);
    CHECK(unmap(range, 2 * PAGE));
    REQUIRE(retained == handle && used() == PAGE);
    CHECK(release(retained));
    REQUIRE(used() == 0);
    CHECK_STATUS(release(retained), HSA_STATUS_ERROR_INVALID_ALLOCATION);
    CHECK(unreserve(range, 2 * PAGE));
}

static void images(void)
{
    hsa_ext_image_descriptor_t shape = {
        .geometry = HSA_EXT_IMAGE_GEOMETRY_2D,
        .width = 10,
        .height = 6,
        .format = {HSA_EXT_IMAGE_CHANNEL_TYPE_UNSIGNED_INT16, HSA_EXT_IMAGE_CHANNEL_ORDER_RG},
    };
    hsa_ext_image_data_info_t needed;
    hsa_ext_image_t pair[2];
    CHECK(hsa_ext_image_data_get_info(gpu.agent, &shape, HSA_ACCESS_PERMISSION_RW, &needed));
    REQUIRE(needed.size == 10 * 6 * 4);
    for (int i = 0; i < 2; i++) {
        void *data;
        CHECK(hsa_amd_memory_pool_allocate(gpu.pool, needed.size, 0, &data));
        CHECK(hsa_ext_image_create(gpu.agent, &shape, data, HSA_ACCESS_PERMISSION_RW, &pair[i]));
    }

    char outgoing[3 * 2 * 4], incoming[sizeof outgoing];
    hsa_ext_image_region_t first = {{1, 2, 0}, {3, 2, 1}}, second = {{7, 4, 0}, {3, 2, 1}};
    pattern_write(outgoing, sizeof outgoing, 2);
    CHECK(hsa_ext_image_import(gpu.agent, outgoing, 0, 0, pair[0], &first));
    CHECK(hsa_ext_image_copy(gpu.agent, pair[0], &first.offset, pair[1], &second.offset, &first.range));
    CHECK(hsa_ext_image_export(gpu.agent, pair[1], incoming, 0, 0, &second));
    REQUIRE(pattern_holds(incoming, sizeof incoming, 2));
    for (int i = 0; i < 2; i++)
        CHECK(hsa_ext_image_destroy(gpu.agent, pair[i]));
}

static void set_bit(void *signal)
{
    hsa_signal_or_screlease(*(hsa_signal_t *)signal, 8);
}

static void signals(void)
{
    hsa_signal_t pair[2], found;
    hsa_signal_group_t group;
    hsa_signal_condition_t conditions[] = {HSA_SIGNAL_CONDITION_EQ, HSA_SIGNAL_CONDITION_GTE};
    hsa_signal_value_t compared[] = {0, 8}, value;
    CHECK(hsa_signal_create(6, 0, NULL, &pair[0]));
    CHECK(hsa_signal_create(1, 0, NULL, &pair[1]));
    hsa_signal_and_scacq_screl(pair[0], 3);
    hsa_signal_xor_relaxed(pair[0], 7);
    REQUIRE(hsa_signal_cas_scacquire(pair[0], 4, 0) == 5 && hsa_signal_cas_scacquire(pair[0], 5, 20) == 5);
    REQUIRE(hsa_signal_exchange_screlease(pair[0], 30) == 20);
    REQUIRE(hsa_amd_signal_wait_any(2, pair, conditions, compared, 1000, HSA_WAIT_STATE_BLOCKED, &value) ==
            UINT32_MAX);

    CHECK(hsa_signal_group_create(2, pair, 1, &gpu.agent, &group));
    CHECK(hsa_amd_async_function(set_bit, &pair[1]));
    CHECK(hsa_signal_group_wait_any_scacquire(group, conditions, compared, HSA_WAIT_STATE_BLOCKED, &found,
                                              &value));
    REQUIRE(found.handle == pair[1].handle && value == 9);
    CHECK(hsa_signal_group_destroy(group));
}

static void isa(void)
{
    hsa_isa_t own, named;
    CHECK(hsa_agent_get_info(gpu.agent, HSA_AGENT_INFO_ISA, &own));
    CHECK(hsa_isa_from_name("amdgcn-amd-amdhsa--gfx906", &named));
    REQUIRE(named.handle == own.handle);
    CHECK_STATUS(hsa_isa_from_name("amdgcn-amd-amdhsa--gfx90", &named), HSA_STATUS_ERROR_INVALID_ISA_NAME);
}

static void refusals(void)
{
    hsa_status_t (*loader[3])(void), (*other[1])(void);
    uint64_t value;
    CHECK_STATUS(hsa_amd_memory_migrate(&value, gpu.pool, 0), HSA_STATUS_ERROR);
    CHECK_STATUS(hsa_agent_get_info(gpu.agent, (hsa_agent_info_t)0xafff, &value),
                 HSA_STATUS_ERROR_INVALID_ARGUMENT);
    CHECK_STATUS(hsa_system_get_major_extension_table(HSA_EXTENSION_FINALIZER, 1, sizeof other, other),
                 HSA_STATUS_ERROR);
    CHECK(hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_LOADER, 1, sizeof loader, loader));
    CHECK_STATUS(loader[2](), HSA_STATUS_ERROR);
}

int main(void)
{
    struct machine machine;
    CHECK_STATUS(hsa_iterate_agents(consider_agent, &machine), HSA_STATUS_ERROR_NOT_INITIALIZED);
    start_hsa(&machine);
    gpu = machine.gpus[0];
    capacity();
    locking();
    virtual_memory();
    images();
    signals();
    isa();
    refusals();

    // Shutting down frees what is left.
    REQUIRE(used() == SLAB);
    CHECK(hsa_shut_down());
    start_hsa(&machine);
    REQUIRE(used() == 0);
    return 0;
}
