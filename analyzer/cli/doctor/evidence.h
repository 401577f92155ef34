/* Reading a trial's trace back. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define EVIDENCE_FUNCTION "doctor_allocates"

/** What a trace holds of the block of PROBE_BYTES. */
struct evidence {
    bool allocated, freed, mock;
    bool has_native_caller; // Its stack reaches the executable.
    bool has_python_caller; // Its stack has a function called EVIDENCE_FUNCTION.
    uint64_t address;
    char device[128];
    char warning[512]; // The reader's first.
};

/** A folder that is empty or cannot be read is no evidence. @evidence starts as all zeros. */
void evidence_read(char *folder, struct evidence *evidence);
