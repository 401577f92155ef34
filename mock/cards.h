/*
 * The cards that the mock can be. Every property, attribute and limit that a mock library reports comes from
 * this table, and `gpumemtrace run --mock-card` offers its names.
 */
#pragma once

#include <stdint.h>
#include <string.h>

enum mock_vendor {
    MOCK_NVIDIA = 1,
    MOCK_AMD = 2,
};

struct mock_card {
    const char *name; // as --mock-card takes it
    const char *model;
    unsigned vendors;
    uint64_t memory;  // what the runtime gives as the total, which is less than is printed on the box
    int major, minor; // NVIDIA's compute capability
    const char *gfx;  // AMD's name for the architecture
    int processors;   // multiprocessors, or compute units
    int threads_per_processor, blocks_per_processor;
    int shared_per_processor, shared_per_block; // bytes; the second is the most that a kernel can opt in to
    int l2_bytes;
    int clock_mhz, memory_clock_mhz, memory_bus_bits;
    uint64_t context_bytes; // what a context takes, or 0 where the chip has not been measured
};

// Measured on an H100 with driver 580.178.04. An H200 is the same chip.
#define MOCK_HOPPER_CONTEXT 552402944

// clang-format off
/** What --mock-gpu gives by itself: no real card, and there for either vendor's runtime. */
static const struct mock_card mock_plain_card =
    {"", "GPU", MOCK_NVIDIA | MOCK_AMD, UINT64_C(16) << 30,
     8, 0, "gfx906",  64, 2048, 32, 167936, 166912,  40 << 20, 1410,  1215, 5120, 0};

static const struct mock_card mock_cards[] = {
    {"v100",    "Tesla V100-SXM2-32GB",    MOCK_NVIDIA,  34072559616,  7, 0, NULL,      80, 2048, 32,  98304,  98304,   6 << 20, 1530,   877, 4096, 0},
    {"t4",      "Tesla T4",                MOCK_NVIDIA,  15828320256,  7, 5, NULL,      40, 1024, 16,  65536,  65536,   4 << 20, 1590,  5001,  256, 0},
    {"a100-40", "NVIDIA A100-SXM4-40GB",   MOCK_NVIDIA,  42298834944,  8, 0, NULL,     108, 2048, 32, 167936, 166912,  40 << 20, 1410,  1215, 5120, 0},
    {"a100-80", "NVIDIA A100-SXM4-80GB",   MOCK_NVIDIA,  84987740160,  8, 0, NULL,     108, 2048, 32, 167936, 166912,  40 << 20, 1410,  1593, 5120, 0},
    {"a10",     "NVIDIA A10",              MOCK_NVIDIA,  23696375808,  8, 6, NULL,      72, 1536, 16, 102400, 101376,   6 << 20, 1695,  6251,  384, 0},
    {"rtx3090", "NVIDIA GeForce RTX 3090", MOCK_NVIDIA,  25443893248,  8, 6, NULL,      82, 1536, 16, 102400, 101376,   6 << 20, 1695,  9751,  384, 0},
    {"l4",      "NVIDIA L4",               MOCK_NVIDIA,  23612293120,  8, 9, NULL,      58, 1536, 24, 102400, 101376,  48 << 20, 2040,  6251,  192, 0},
    {"l40s",    "NVIDIA L40S",             MOCK_NVIDIA,  47576711168,  8, 9, NULL,     142, 1536, 24, 102400, 101376,  96 << 20, 2520,  9001,  384, 0},
    {"rtx4090", "NVIDIA GeForce RTX 4090", MOCK_NVIDIA,  25393692672,  8, 9, NULL,     128, 1536, 24, 102400, 101376,  72 << 20, 2520, 10501,  384, 0},
    {"h100",    "NVIDIA H100 80GB HBM3",   MOCK_NVIDIA,  85017493504,  9, 0, NULL,     132, 2048, 32, 233472, 232448,  50 << 20, 1980,  2619, 5120, MOCK_HOPPER_CONTEXT},
    {"h200",    "NVIDIA H200",             MOCK_NVIDIA, 150109880320,  9, 0, NULL,     132, 2048, 32, 233472, 232448,  60 << 20, 1980,  3201, 6016, MOCK_HOPPER_CONTEXT},
    {"b200",    "NVIDIA B200",             MOCK_NVIDIA, 191503007744, 10, 0, NULL,     148, 2048, 32, 233472, 232448, 132644864, 1965,  3996, 7680, 0},
    {"rtx5090", "NVIDIA GeForce RTX 5090", MOCK_NVIDIA,  33660534784, 12, 0, NULL,     170, 1536, 24, 102400, 101376,  96 << 20, 2407, 14001,  512, 0},
    // A runtime sees each of an MI250X's two dies as a GPU, and this row is one of them.
    {"mi250x",  "AMD Instinct MI250X",     MOCK_AMD,     68702699520,  0, 0, "gfx90a", 110, 2048, 32,  65536,  65536,   8 << 20, 1700,  1600, 4096, 0},
    {"mi300x",  "AMD Instinct MI300X",     MOCK_AMD,    206141652992,  0, 0, "gfx942", 304, 2048, 32,  65536,  65536,   4 << 20, 2100,  1300, 8192, 0},
};
// clang-format on

enum {
    MOCK_CARD_COUNT = sizeof mock_cards / sizeof *mock_cards
};

/** NULL if no card has that @name. */
static inline const struct mock_card *mock_card_named(const char *name)
{
    for (int row = 0; row < MOCK_CARD_COUNT; row++) {
        if (strcmp(mock_cards[row].name, name) == 0)
            return &mock_cards[row];
    }
    return NULL;
}
