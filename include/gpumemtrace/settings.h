/*
 * Each setting of the library or the mock GPU is one GPUMEMTRACE_* variable, one option of `run`, and one row
 * here. docs/commands.md lists them.
 */
#pragma once

#include <limits.h>

#include "limit.h"

#define GMT_MOCK_GPUS_MAX 64
#define GMT_MOCK_MEMORY_MAX (UINT64_C(1) << 44)

enum gmt_setting_id {
    GMT_SETTING_OUTPUT,
    GMT_SETTING_RUN,
    GMT_SETTING_MAX_SIZE,
    GMT_SETTING_FILESYSTEM,
    GMT_SETTING_FREE_STACKS,
    GMT_SETTING_PYTHON,
    GMT_SETTING_FRAMEWORKS,
    GMT_SETTING_ARGUMENTS,
    GMT_SETTING_HOST,
    GMT_SETTING_REGIONS,
    GMT_SETTING_USAGE,
    GMT_SETTING_DEVICE_TIMES,
    GMT_SETTING_UNWIND,
    GMT_SETTING_MOCK_GPUS,
    GMT_SETTING_MOCK_CARD,
    GMT_SETTING_MOCK_MEMORY, // From here on, they mean something only to a mock GPU that is in use.
    GMT_SETTING_MOCK_BANDWIDTH,
    GMT_SETTING_MOCK_SHARED,
    GMT_SETTING_MOCK_CONTEXT_MEMORY,
    GMT_SETTING_MOCK_KERNEL_MEMORY,
    GMT_SETTING_COUNT,
};

enum gmt_setting_kind {
    GMT_KIND_TEXT,   // `most` limits its length.
    GMT_KIND_CHOICE, // One of the words in `value`.
    GMT_KIND_CARD,
    GMT_KIND_NUMBER,
    GMT_KIND_SIZE,
};

/* These follow the order of their settings' words. */

enum gmt_filesystem_choice {
    GMT_FILESYSTEM_AUTO,
    GMT_FILESYSTEM_LOCAL,
    GMT_FILESYSTEM_NETWORK,
};

enum gmt_unwind_choice {
    GMT_UNWIND_CACHED,
    GMT_UNWIND_LIBUNWIND,
    GMT_UNWIND_VERIFY,
};

struct gmt_setting {
    const char *variable, *option;
    enum gmt_setting_kind kind;
    const char *value; // What the help calls it.
    const char *help;
    const char *by_default; // As one would type it, or NULL if it takes more words.
    uint64_t least, most;
};

_Static_assert(GMT_LIMIT_DEFAULT == 256 << 20, "the table names the default");

// clang-format off
#define GMT_ROW(name, ...) [GMT_SETTING_##name] = {"GPUMEMTRACE_" #name, __VA_ARGS__}
#define GMT_DEFAULT(text, help) help " (default: " text ")", .by_default = text
#define GMT_CHOICE(name, option, words, text, help) GMT_ROW(name, option, GMT_KIND_CHOICE, words, GMT_DEFAULT(text, help))

static inline const struct gmt_setting *gmt_setting(enum gmt_setting_id id)
{
    static const struct gmt_setting table[GMT_SETTING_COUNT] = {
        GMT_ROW(OUTPUT, "output", GMT_KIND_TEXT, "DIR",
                "The trace folder (default: gpumemtrace.PROGRAM.ID)", .most = PATH_MAX - 1),
        GMT_ROW(RUN, "run-id", GMT_KIND_TEXT, "ID",
                "Ranks and hosts with the same ID are read as one run", .most = GMT_ID_MAX - 1),
        GMT_ROW(MAX_SIZE, "max-size", GMT_KIND_SIZE, "SIZE",
                GMT_DEFAULT("256M", "Compact old events to stay within SIZE a host, or 'off'"),
                .least = GMT_LIMIT_MIN, .most = GMT_LIMIT_MAX),
        GMT_CHOICE(FILESYSTEM, "filesystem", "auto|local|network", "auto", "What the trace folder is on"),
        GMT_CHOICE(FREE_STACKS, "free-stacks", "on|off", "on", "Record the stack of each free too"),
        GMT_CHOICE(PYTHON, "python", "on|off", "on", "Record Python frames"),
        GMT_CHOICE(FRAMEWORKS, "frameworks", "on|off", "on", "Record PyTorch's modules, and other frameworks' buffers"),
        GMT_CHOICE(ARGUMENTS, "arguments", "on|off", "off", "Record whole command lines, secrets and all"),
        GMT_CHOICE(HOST, "host", "on|off", "off", "Record the host memory that frameworks report too"),
        GMT_CHOICE(REGIONS, "regions", "on|off", "on", "Record regions, marks and labels"),
        GMT_CHOICE(USAGE, "usage", "on|off", "on", "Ask each GPU now and then how much of it is in use"),
        GMT_CHOICE(DEVICE_TIMES, "device-times", "on|off", "off", "Time asynchronous copies on the GPU"),
        GMT_CHOICE(UNWIND, "unwind", "cached|libunwind|verify", "cached", "How stacks are found"),
        GMT_ROW(MOCK_GPUS, "mock-gpu", GMT_KIND_NUMBER, "N",
                GMT_DEFAULT("1", "Run on N mock GPUs"), .most = GMT_MOCK_GPUS_MAX),
        GMT_ROW(MOCK_CARD, "mock-card", GMT_KIND_CARD, "NAME",
                .help = "A dry run on a mock of this card, such as h100; 'list' names them"),
        GMT_ROW(MOCK_MEMORY, "mock-memory", GMT_KIND_SIZE, "SIZE",
                "The memory of each mock GPU (default: the card's, or 16GiB)", .least = 1, .most = GMT_MOCK_MEMORY_MAX),
        GMT_ROW(MOCK_BANDWIDTH, "mock-bandwidth", GMT_KIND_SIZE, "SIZE",
                "What a mock GPU copies in a second (default: no limit)", .least = 1, .most = GMT_MOCK_MEMORY_MAX),
        GMT_ROW(MOCK_SHARED, "mock-shared", GMT_KIND_TEXT, "DIR",
                "Processes that name the same folder share the mock GPUs' memory", .most = PATH_MAX - 1),
        GMT_ROW(MOCK_CONTEXT_MEMORY, "mock-context-memory", GMT_KIND_SIZE, "SIZE",
                "What a CUDA context takes (default: the card's, if known, or 0)", .most = GMT_MOCK_MEMORY_MAX),
        GMT_ROW(MOCK_KERNEL_MEMORY, "mock-kernel-memory", GMT_KIND_SIZE, "SIZE",
                GMT_DEFAULT("0", "What its first kernel launch takes besides"), .most = GMT_MOCK_MEMORY_MAX),
    };
    return &table[id];
}
// clang-format on

/** The place of @text among the words of a GMT_KIND_CHOICE, or -1. */
static inline int gmt_choice(const struct gmt_setting *setting, const char *text)
{
    size_t length = strlen(text);
    const char *word = setting->value;
    for (int place = 0; word && !strchr(text, '|'); place++) {
        if (strncmp(word, text, length) == 0 && (!word[length] || word[length] == '|'))
            return place;
        word = strchr(word, '|');
        word = word ? word + 1 : NULL;
    }
    return -1;
}
