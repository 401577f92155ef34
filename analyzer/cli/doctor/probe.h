/*
 * A probe is this executable, started again to load one GPU library and make one allocation. Doctor itself
 * loads none, because a broken driver can crash or hang its caller.
 */
#pragma once

#include <limits.h>
#include <stdint.h>

#define PROBE_VARIABLE "GPUMEMTRACE_INTERNAL_PROBE" // Names the probe that this process is to be.
#define PROBE_CUDA "cuda"
#define PROBE_CUDA_RUNTIME "cudart" // Allocates nothing.
#define PROBE_HIP "hip"

#define PROBE_DESCRIPTOR 3
#define PROBE_BYTES 12288

enum probe_outcome {
    PROBE_UNFINISHED,
    PROBE_ABSENT,     // No such library is on the search path.
    PROBE_UNLOADABLE, // `cause` says why.
    PROBE_NO_GPU,
    PROBE_REFUSED, // `step` returned `status`, which `cause` names if the library can.
    PROBE_DONE,
};

/** Written to PROBE_DESCRIPTOR before each step, so that it says where a probe stopped. */
struct probe_report {
    enum probe_outcome outcome;
    int status, version, gpus;
    uint64_t address;
    char step[64], cause[PATH_MAX];
    char library[PATH_MAX], beneath[PATH_MAX]; // The second is HIP's HSA runtime.
};

_Noreturn void probe_run(const char *name);
