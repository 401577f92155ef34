#include "mock/machine.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <gpumemtrace/launch.h>
#include <gpumemtrace/settings.h>

#include "mock/caches.h"
#include "mock/shares.h"
#include "mock/uuid.h"

#define PCI_FUNCTIONS 8
// Programs pass sizes, shapes and pickled objects through small copies, and need those back.
#define LARGEST_MOVED_COPY (UINT64_C(1) << 20)

static struct {
    struct mock_gpu identity;
    _Alignas(64) _Atomic uint64_t used;
} machine[MOCK_MAX_GPUS];
static const struct mock_card *card = &mock_plain_card;
static struct mock_costs costs;
static int gpu_count;
static uint64_t bandwidth;
static bool shared; // with other processes
static pthread_once_t once = PTHREAD_ONCE_INIT;

static const struct gmt_setting partitioning = {"GPUMEMTRACE_INTERNAL_MOCK_PARTITIONS", .least = 1,
                                                .most = PCI_FUNCTIONS};
_Static_assert(GMT_MOCK_GPUS_MAX <= MOCK_MAX_GPUS, "a setting must not outgrow the tables");

/** Leave @value alone if the variable is unset or empty. */
static bool read_setting(const struct gmt_setting *setting, uint64_t *value)
{
    const char *text = getenv(setting->variable);
    if (!text || !*text)
        return true;

    if (gmt_parse_size(text, value) && *value >= setting->least && *value <= setting->most)
        return true;
    fprintf(stderr, "gpumemtrace mock: %s must be a whole number from %llu to %llu; there is no GPU\n",
            setting->variable, (unsigned long long)setting->least, (unsigned long long)setting->most);
    return false;
}

static bool choose_card(void)
{
    const char *name = gmt_variable("GPUMEMTRACE_MOCK_CARD");
    const struct mock_card *named = name ? mock_card_named(name) : card;
    if (named)
        card = named;
    else
        fputs(
            "gpumemtrace mock: GPUMEMTRACE_MOCK_CARD must be a name from `gpumemtrace run --mock-card list`; "
            "there is no GPU\n",
            stderr);
    return named;
}

static bool join_job(void)
{
    const char *folder = getenv("GPUMEMTRACE_MOCK_SHARED");
    if (!folder || !*folder)
        return true;
    shared = shares_open(folder);
    if (!shared)
        fprintf(stderr, "gpumemtrace mock: GPUMEMTRACE_MOCK_SHARED must be a folder: %s; there is no GPU\n",
                strerror(errno));
    return shared;
}

static bool has_own_context_size(void)
{
    return gmt_variable(gmt_setting(GMT_SETTING_MOCK_CONTEXT_MEMORY)->variable);
}

static void build_machine(void)
{
    int saved_errno = errno;
    bool has_card = choose_card();
    uint64_t count = 1, capacity = card->memory, context_bytes = card->context_bytes, kernel_bytes = 0,
             partitions = 1;
    if (has_card && read_setting(gmt_setting(GMT_SETTING_MOCK_GPUS), &count) &&
        read_setting(&partitioning, &partitions) &&
        read_setting(gmt_setting(GMT_SETTING_MOCK_BANDWIDTH), &bandwidth) &&
        read_setting(gmt_setting(GMT_SETTING_MOCK_MEMORY), &capacity) &&
        read_setting(gmt_setting(GMT_SETTING_MOCK_CONTEXT_MEMORY), &context_bytes) &&
        read_setting(gmt_setting(GMT_SETTING_MOCK_KERNEL_MEMORY), &kernel_bytes) &&
        mock_costs_read(&costs, card, has_own_context_size()) && join_job())
        gpu_count = (int)count;

    for (int gpu = 0; gpu < gpu_count; gpu++) {
        // AMD's drivers from before August 2025 tell a card's partitions apart by PCI function alone.
        int board = gpu / (int)partitions;
        machine[gpu].identity = (struct mock_gpu){
            .uuid = {0xa0 + board, 'm', 'o', 'c', 'k', 0, 0x40, 0, 0x80, 0, 'm', 'o', 'c', 'k', 0, gpu},
            .pci_bus = 0x10 + board,
            .pci_function = gpu % (int)partitions,
            .capacity = capacity,
            .context_bytes = context_bytes,
            .kernel_bytes = kernel_bytes,
        };
        snprintf(machine[gpu].identity.name, sizeof machine[gpu].identity.name, GMT_MOCK_NAME " %s",
                 card->model);
    }
    errno = saved_errno;
}

const struct mock_card *mock_card(void)
{
    pthread_once(&once, build_machine);
    return card;
}

bool mock_is_card(void)
{
    return mock_card() != &mock_plain_card;
}

const struct mock_costs *mock_costs(void)
{
    pthread_once(&once, build_machine);
    return &costs;
}

bool mock_handles_allocate(void)
{
    return mock_card()->context_bytes && !has_own_context_size();
}

bool mock_skips_bytes(uint64_t size)
{
    return size > LARGEST_MOVED_COPY && mock_is_card();
}

int mock_gpu_count(void)
{
    pthread_once(&once, build_machine);
    return gpu_count;
}

const struct mock_gpu *mock_gpu(int gpu)
{
    pthread_once(&once, build_machine);
    return &machine[gpu].identity;
}

uint64_t mock_copy_nanoseconds(uint64_t size)
{
    pthread_once(&once, build_machine);
    return bandwidth ? (uint64_t)(((unsigned __int128)size * 1000000000 + bandwidth - 1) / bandwidth) : 0;
}

static bool entry_names_gpu(const char *entry, size_t length, int gpu)
{
    char text[MOCK_UUID_TEXT_SIZE];
    if ((size_t)snprintf(text, sizeof text, "%d", gpu) == length && !memcmp(entry, text, length))
        return true;

    mock_uuid_text(mock_gpu(gpu), text);
    return length > strlen("GPU-") && !strncmp(entry, text, length);
}

/** The one GPU that @entry names, or -1. */
static int find_gpu(const char *entry, size_t length)
{
    int found = -1;
    for (int gpu = 0; gpu < mock_gpu_count(); gpu++) {
        if (!entry_names_gpu(entry, length, gpu))
            continue;
        if (found >= 0)
            return -1;
        found = gpu;
    }
    return found;
}

static void explain_other_vendor(enum mock_vendor vendor)
{
    static atomic_flag said = ATOMIC_FLAG_INIT;
    const char *wanted = vendor == MOCK_NVIDIA ? "NVIDIA" : "AMD";
    if (!atomic_flag_test_and_set(&said))
        fprintf(stderr,
                "gpumemtrace mock: this program looks for an %s GPU, and the card %s is not one; choose "
                "another from `gpumemtrace run --mock-card list`\n",
                wanted, card->name);
}

bool mock_is_unified(void)
{
    const char *text = getenv("GPUMEMTRACE_MOCK_UNIFIED");
    return text && strcmp(text, "1") == 0;
}

int mock_visible_gpus(enum mock_vendor vendor, const char *mask, int gpus[MOCK_MAX_GPUS])
{
    int count = 0;
    mock_redirect_caches(); // A runtime is starting, and the program may have named its caches since we were
                            // loaded.
    if (!(mock_card()->vendors & vendor)) {
        explain_other_vendor(vendor);
        return 0;
    }
    if (!mask) {
        for (; count < mock_gpu_count(); count++)
            gpus[count] = count;
        return count;
    }

    bool seen[MOCK_MAX_GPUS] = {false};
    for (;;) {
        size_t length = strcspn(mask, ",");
        int gpu = find_gpu(mask, length);
        if (gpu < 0 || seen[gpu])
            return count;
        seen[gpu] = true;
        gpus[count++] = gpu;
        mask += length + (mask[length] == ',');
    }
}

bool mock_gpu_take(int gpu, uint64_t size)
{
    uint64_t capacity = mock_gpu(gpu)->capacity;
    if (shared)
        return shares_take(gpu, size, capacity);
    uint64_t used = atomic_load(&machine[gpu].used);
    do {
        if (size > capacity - used)
            return false;
    } while (!atomic_compare_exchange_weak(&machine[gpu].used, &used, used + size));
    return true;
}

void mock_gpu_give_back(int gpu, uint64_t size)
{
    if (shared)
        shares_give_back(gpu, size);
    else
        atomic_fetch_sub(&machine[gpu].used, size);
}

uint64_t mock_gpu_free_bytes(int gpu)
{
    uint64_t capacity = mock_gpu(gpu)->capacity;
    uint64_t used = shared ? shares_total(gpu) : atomic_load(&machine[gpu].used);
    return used < capacity ? capacity - used : 0;
}
