/*
 * Where each CPython keeps what we read, as byte offsets in a 64-bit release build that has the GIL.
 * tests/programs/python/layouts.c holds every number to that version's own headers.
 */
#pragma once

#include <stdint.h>

#define PYTHON_MINORS(X) X(9) X(10) X(11) X(12) X(13) X(14)
#define PYTHON_MINOR_FIRST 9
#define PYTHON_MINOR_LAST 14

// The same in every version.
#define OBJECT_TYPE 8
#define OBJECT_LENGTH 16
#define TYPE_NAME 24
#define TYPE_BASIC_SIZE 32
#define TYPE_DESTRUCTOR 48
#define TYPE_FLAGS 168
#define TYPE_DICT_OFFSET 288
#define TYPE_IS_TUPLE (1u << 26)
#define TYPE_IS_STRING (1u << 28)
#define TYPE_IS_DICT (1u << 29)
#define CELL_CONTENTS 16
#define DICT_WATCHERS 24 // Up to 3.13 it also holds a number that no other dictionary has had.
#define DICT_KEYS 32
#define DICT_VALUES 40
#define BYTES_DATA 32
#define STRING_HASH 24
#define STRING_STATE 32
#define STRING_WIDTH(state) ((state) >> 2 & 7)
#define STRING_IS_COMPACT 32
#define STRING_IS_ASCII 64
#define OWNER_GENERATOR 1
#define OWNER_C_STACK 3 // From this on, a frame only marks a call of the evaluation function.

// From 3.11 on. An instance of a class has its dictionary ahead of it, or at first only the values.
#define TYPE_HAS_MANAGED_DICT (1u << 4)
#define MANAGED_DICT (-24)
#define MANAGED_VALUES (-32)             // 3.11 only.
#define TYPE_HAS_INLINE_VALUES (1u << 2) // From 3.13 on.
#define KEYS_LOG2_INDEX_BYTES 9
#define KEYS_KIND 10 // 0 if the entries hold hashes.

// In 3.10 and 3.11, the outermost run lies within this much of the thread's state.
#define THREAD_STATE_BYTES 512

/** A member that a version lacks, or that we do not need in it, is 0. */
struct layout {
    uint8_t minor;
    // A "run" is the C frame that 3.10 to 3.12 keep on the stack for each call of the evaluation function.
    uint8_t thread_frame, thread_run, run_frame, run_previous;
    uint8_t frame_previous, frame_code, frame_instruction, frame_owner;
    uint8_t code_first_line, code_file, code_name, code_lines, code_version, code_first_traceable;
    uint8_t code_size; // From 3.11 on, the instructions follow.
    uint8_t ascii_size, compact_size;
    uint16_t frame_locals, type_shared_keys;
    uint8_t tuple_items, keys_count, keys_indices, values_items;
};

// clang-format off
static const struct layout layouts[] = {
    //   thread  run     frame            code                              string  locals     containers
    { 9, 24,  0, 0,  0,  24, 32, 104,  0, 40, 104, 112, 120,  0,   0, 176,  48, 72,  360,   0, 24, 32, 40, 0},
    {10, 24, 48, 0,  8,  24, 32,  96,  0, 40, 104, 112, 120,  0,   0, 176,  48, 72,  352,   0, 24, 32, 40, 0},
    {11,  0, 56, 8, 16,  48, 32,  56, 69, 72, 112, 120, 136,  0, 168, 184,  48, 72,   72, 872, 24, 24, 32, 0},
    {12,  0, 56, 0,  0,   8,  0,  56, 70, 68, 112, 120, 136, 92, 176, 192,  40, 56,   72, 880, 24, 24, 32, 0},
    {13, 72,  0, 0,  0,   8,  0,  56, 70, 68, 112, 120, 136, 92, 184, 200,  40, 56,   72, 880, 24, 24, 32, 8},
    {14, 72,  0, 0,  0,   8,  0,  56, 74, 68, 112, 120, 136, 92, 192, 208,  40, 56,   80, 880, 32, 24, 32, 8},
};
// clang-format on

#define LAYOUT_OF(minor) (&layouts[(minor)-PYTHON_MINOR_FIRST])
