/*
 * The machine that every mock runtime pretends to run on: how many GPUs it has, who they are, and how full.
 *
 * A "gpu" here is a place in the machine. A runtime's ordinals are places in the list that
 * mock_visible_gpus() gives it. The settings are read once, at the first call. Every function may be called
 * from any thread.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "mock/cards.h"
#include "mock/costs.h"

enum {
    MOCK_MAX_GPUS = 64
};

struct mock_gpu {
    char name[64];    // starts with GMT_MOCK_NAME, which is how a trace tells a mock from hardware
    uint8_t uuid[16]; // the same in every process; its first half names the board, and its second the GPU
    unsigned pci_domain, pci_bus, pci_device, pci_function;
    uint64_t capacity;
    uint64_t context_bytes, kernel_bytes; // what a context takes unasked, and what its first launch adds
};

/** What each GPU is: GPUMEMTRACE_MOCK_CARD, or the plain one. A GPU's capacity may differ from its card's. */
const struct mock_card *mock_card(void);

/** Whether the GPUs are one of the table's cards, and not the plain one. */
bool mock_is_card(void);

const struct mock_costs *mock_costs(void);

/** Whether libraries' handles allocate: on a measured card, unless the user's size for a context stands for
 * all. */
bool mock_handles_allocate(void);

/** Whether a copy or fill of @size bytes moves none, so that it costs no host memory: a large one, on a card.
 */
bool mock_skips_bytes(uint64_t size);

/** GPUMEMTRACE_MOCK_UNIFIED: whether each GPU calls itself an APU, or integrated. It behaves no differently.
 */
bool mock_is_unified(void);

/** GPUMEMTRACE_MOCK_GPUS. A bad setting is named on stderr and leaves the machine with no GPU. */
int mock_gpu_count(void);

/** @gpu is below mock_gpu_count(). The result lives as long as the process. */
const struct mock_gpu *mock_gpu(int gpu);

/**
 * Store in @gpus those that @mask lets a process see, in its order, and return how many. @mask is the value
 * of a variable such as CUDA_VISIBLE_DEVICES: indexes or "GPU-" UUID prefixes between commas, up to the first
 * entry that names no GPU. NULL shows all of them. The runtime of another @vendor than the card's sees none.
 */
int mock_visible_gpus(enum mock_vendor vendor, const char *mask, int gpus[MOCK_MAX_GPUS]);

/** How long a copy keeps a GPU busy, by GPUMEMTRACE_MOCK_BANDWIDTH, rounded up. 0 if that is unset. */
uint64_t mock_copy_nanoseconds(uint64_t size);

/** Take @size bytes of the GPU's capacity, or nothing if fewer are free. */
bool mock_gpu_take(int gpu, uint64_t size);
void mock_gpu_give_back(int gpu, uint64_t size);
uint64_t mock_gpu_free_bytes(int gpu);
