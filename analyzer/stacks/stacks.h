/*
 * Interned call stacks. A stack is a list of locations, and a location is either a frame given as text or an
 * address in a module. Equal stacks have one id, across processes too. An address is looked up only when a
 * stack that holds it is resolved, and then once; with inlining it gives several frames.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "analyzer/base/error.h"

#define NO_STACK 0 // The empty stack.

// The innermost frame of a block whose allocation is not in the trace. After the second come its free's
// frames.
#define OLDER_TEXT "Allocated before the history"
#define OLDER_HINT_TEXT OLDER_TEXT ", freed at"

// The file of the frame that names a backward pass's operator. The frames outside it are the forward call's.
#define BACKWARD_FILE "<backward>"

// The same for the frame that names a compiled function. Those outside it are its caller's.
#define COMPILED_FILE "<compiled>"

// And that of the outermost operator, where a profiler names it.
#define OPERATOR_FILE "<operator>"

// The one frame of what a profiler knows only from the allocator's total.
#define UNPROFILED_TEXT "Allocated by a thread that was not profiled"

#define OFFSET_MARK "+0x" // In the name of an address with no symbol.

/** Whose a frame is, from the most telling to the least. */
enum interest {
    INTEREST_USER = 1,
    INTEREST_INSTALLED, // An installed package's or a vendor's library's.
    INTEREST_RUNTIME,
    INTEREST_PLUMBING,
};

/** What a frame shows its framework to be doing. The table of them is in libraries.c. */
enum sign {
    SIGN_FORWARD = 1 << 0,
    SIGN_BACKWARD = 1 << 1,
    SIGN_UPDATE = 1 << 2,
    SIGN_OPERATOR = 1 << 3,  // The entry of one.
    SIGN_NODE = 1 << 4,      // That of a node of the backward pass.
    SIGN_WORKSPACE = 1 << 5, // It gets memory for the library WORKSPACE_OWNER.
    SIGN_BUCKET = 1 << 6,    // It gets memory in which gradients travel between ranks.
    SIGN_WEIGHTS = 1 << 7,   // It moves or gathers parameters.
    SIGN_BUILD = 1 << 8,     // It makes or loads a model.
    SIGN_STATE = 1 << 9,     // It makes or loads an optimizer's state.
    SIGN_FEED = 1 << 10,     // It brings data in, or makes some up.
    SIGN_KEEP = 1 << 11,     // It keeps a result for a later forward pass.
    SIGN_UNSAVE = 1 << 12,   // It lets go of what was saved for the backward pass.
    SIGN_PREPARE = 1 << 13,  // It compiles, tunes or captures what will be run later.
    SIGN_MODULE = 1 << 14,   // It calls one.
    SIGN_REDO = 1 << 15,     // It runs a part of the model that is checkpointed.
    SIGN_CAST = 1 << 16,     // It copies a tensor to another type or device.
    SIGN_UNFUSED = 1 << 17,  // It does an optimizer's arithmetic, which one fused kernel could.
    SIGN_SWITCH = 1 << 18,   // It calls a layer that gradient_checkpointing_enable() would checkpoint.
};

/** What is unknown is NULL, or line 0. */
struct frame {
    const char *function; // Demangled. For an address with no symbol, "libfoo.so+0x1234".
    const char *file;
    const char *module;   // The path of the executable or library.
    const char *build_id; // Of that file, or its stamp. While it stays the same, so do the lines.
    uint32_t line;
    uint32_t id; // Equal frames are one object, and are numbered from 0 as they are first met.

    /* These follow from the others, and are set when the frame is added. */
    enum interest interest;
    unsigned signs;
    const struct library *library; // Its row in libraries.h.
    const char *qualified,
        *name; // The function without its types, and the end of that: see function_names.h.
};

/** What a framework's thread is in the middle of. A forward pass that is recomputed has the first two. */
enum phase {
    PHASE_FORWARD = 1 << 0,
    PHASE_BACKWARD = 1 << 1,
    PHASE_UPDATE = 1 << 2, // An optimizer's step.
};

/** What a framework that compiles does for a call from Python. */
enum work_kind {
    WORK_RUN = 1,   // It runs a compiled function.
    WORK_RUN_START, // The same, and this is the run's first block.
    WORK_TUNING,    // It compiles one, and tries kernels out.
};

/** Where a stack is in a framework's own terms, as far as that was recorded. All zeros is nowhere. */
struct framework_place {
    const char *module;    // An nn.Module's path. In the backward pass, that of the forward call.
    const char *operation; // The backward pass's node, the work's name, or a profiler's operator.
    uint64_t phase, work;
};

struct stack {
    const struct frame *const *frames; // Innermost first.
    size_t count;
    bool truncated;               // The outermost frames are missing.
    const struct call_site *site; // What is shown of it: see site.h. Set by stacks_resolve().
};

struct stacks;

/** Everything that the result points at lives as long as @stacks. */
struct error *stacks_resolve(struct stacks *stacks, uint32_t id, struct stack *result);

#define ALL_FRAMES SIZE_MAX

/**
 * From now on, give a site up to @limit frames: the user's first, and then those of packages. ALL_FRAMES
 * includes the plumbing, and 0 is the usual few.
 */
void stacks_show_frames(struct stacks *stacks, size_t limit);

/** What stacks_show_frames() was given. */
size_t stacks_frame_limit(const struct stacks *stacks);

/** It needs no symbols. Equal texts have one pointer. */
const struct framework_place *stacks_place(const struct stacks *stacks, uint32_t id);

/** Whether any binary or frame so far is that of a framework whose tensors have roles. */
bool stacks_have_tensors(const struct stacks *stacks);

/** Stack ids are below this. */
size_t stacks_count(const struct stacks *stacks);

/**
 * The CUDA runtime function that led straight into the driver, or NULL. This names
 * a call made through a statically linked runtime.
 */
struct error *stacks_runtime_call(struct stacks *stacks, uint32_t id, const char **result);

/* For readers. */

/** A file that was mapped into a process. */
struct module {
    const char *path, *build_id;
};

/** Knows what is at an address. */
struct resolver {
    /**
     * Call stacks_found_frame() for each frame at the return address @address of @module, innermost first.
     */
    struct error *(*resolve)(struct resolver *resolver, struct stacks *stacks, const struct module *module,
                             uint64_t address);
    void (*destroy)(struct resolver *resolver);
};

#define NO_MODULE UINT32_MAX

struct stacks *stacks_create(void);
void stacks_destroy(struct stacks *stacks);

/** @stacks takes ownership. Without a resolver, an address shows as module+offset. */
void stacks_set_resolver(struct stacks *stacks, struct resolver *resolver);
struct error *stacks_found_frame(struct stacks *stacks, const char *function, const char *file,
                                 uint32_t line);

/* These copy their strings, and give the id that equal arguments gave before. */
struct error *stacks_add_module(struct stacks *stacks, struct module module, uint32_t *id);
struct error *stacks_add_address(struct stacks *stacks, uint32_t module, uint64_t address,
                                 uint32_t *location);
struct error *stacks_add_frame(struct stacks *stacks, struct frame frame, uint32_t *location);
struct error *stacks_add(struct stacks *stacks, const uint32_t *locations, size_t count, bool truncated,
                         uint32_t *id);

/** As stacks_add(), for a stack that has a @place. Stacks that differ only in that are one site. */
struct error *stacks_add_placed(struct stacks *stacks, const uint32_t *locations, size_t count,
                                bool truncated, struct framework_place place, uint32_t *id);

/** What stacks_add() was given for @id. */
const uint32_t *stacks_locations(const struct stacks *stacks, uint32_t id, size_t *count, bool *truncated);

/** The path of the binary that @location is an address in, or NULL. This looks up no symbol. */
const char *stacks_location_module(const struct stacks *stacks, uint32_t location);

/* For packed traces, which keep the numbers of locations. */

/** Locations are numbered from 0, and are below this. */
size_t stacks_location_count(const struct stacks *stacks);

/** The frames of one location. Their list is valid until the next is resolved. */
struct error *stacks_resolve_location(struct stacks *stacks, uint32_t id, struct stack *result);

/** Add the next location, whose @frames are known. It is a new one even if another has the same frames. */
struct error *stacks_add_resolved(struct stacks *stacks, const struct frame *frames, size_t count);
