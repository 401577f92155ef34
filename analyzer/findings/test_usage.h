/*
 * What one test of a suite added to each GPU: the blocks that any thread allocated while it ran, at the sizes
 * that were asked for. What a framework sets aside once, for a library or to compile, is left out. So nothing
 * here depends on the tests that came before.
 */
#pragma once

#include "analyzer/query/scan.h"
#include "analyzer/query/sites.h"

enum test_gauge {
    TEST_PEAK,
    TEST_LEAK, // What is still live.
    TEST_GAUGE_COUNT,
};

struct test_gpu {
    uint64_t bytes[TEST_GAUGE_COUNT];
    uint64_t peaks; // How often the peak has risen.
};

struct test_usage {
    bool is_paused;                // Set by the caller while what is allocated is not the test's.
    VECTOR(struct test_gpu) gpus;  // By device.
    const char *sizing, *sized_at; // A dry run's first operator that sized its output by data, and its line.

    uint32_t number; // Of the test, from 1.
    unsigned slot;
    struct map stacks;      // By stack and device.
    byte_buffer set_asides; // By stack.
};

/** It counts nothing until a test begins. */
struct accumulator test_usage_accumulator(struct test_usage *usage);

/** Forget the last test. */
void test_usage_begin(struct test_usage *usage);

/** The device with the most by @gauge, or NO_DEVICE if all have nothing. */
int32_t test_usage_fullest(const struct test_usage *usage, enum test_gauge gauge);

/** Who holds that on @device. @result starts empty. */
struct error *test_usage_sites(const struct test_usage *usage, enum test_gauge gauge, int32_t device,
                               struct stacks *stacks, struct sites *result);

void test_usage_free(struct test_usage *usage);
