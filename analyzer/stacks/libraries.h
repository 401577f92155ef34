/* What we know of each library and framework: which frames are its own, what they tell, and what to advise.
 */
#pragma once

#include "analyzer/stacks/stacks.h"

/** Any of several patterns. The list ends with NULL, and may be NULL. */
typedef const char *const *patterns;

/** An operator whose result has a size that depends on data. A dry run computes none. */
struct sizing {
    const char *name;
    const char
        *functions[2]; // It is known by one frame, or by two where it also reads back for other reasons.
};

/** A framework's pool that reports its blocks, and what to advise about it. */
struct library_pool {
    const char *call;   // The name under which it allocates.
    bool is_arena;      // It takes a share of the card at once, or grows by doubling, and gives nothing back.
    bool has_workers;   // Threads of its own allocate, and finish what they have begun after one has failed.
    bool names_runs;    // Its framework computes only in compiled functions, whose runs the stacks show.
    uint64_t left_free; // With no limit set, it still leaves up to this to its libraries.

    const char *limit;           // What sets the most that it may have.
    const char *on_demand;       // What makes an arena grow as it is needed.
    const char *async_allocator; // What puts the driver's stream-ordered pool in its place.
    const char *leave_room;      // A sentence: how to have it leave unused memory to others.
    const char *need_less;       // A sentence.
};

struct library {
    const char *name;       // As the owner of memory. NULL if it only allocates for its caller.
    enum interest interest; // Of its frames, but for the exceptions below.

    /* A frame is the library's if any of these fits. */
    patterns modules;   // Globs for the names of its binaries.
    patterns functions; // Globs for qualified names, for what is compiled or linked into other binaries.
    patterns files;     // Parts of the paths of its headers and Python files.
    patterns packages;  // Its folders in site-packages. A Python file there that is not in `files` is shown.

    patterns shown;       // Functions that are shown as a package's are.
    patterns last_resort; // Functions that are shown where a stack has nothing better.

    patterns ranges; // Globs for the names of the regions that it opens unasked.

    patterns optional; // Parts of the names of functions that go on without the memory if a request fails.
    patterns lenders;  // Globs for its binaries that get memory for tensors. The others keep what they get.

    bool runs_models; // What it allocates is the user's model, and no handle's own memory.

    const struct library_pool *pool; // NULL if it has none that we see into, and for PyTorch.
    const char *arena_remedy; // What makes it ask the driver for each buffer, if we cannot see into its pool.
    const struct sizing
        *sizings;             // An operator comes before those that it is built on. A NULL name ends them.
    const char *unsized_file; // Part of the path of a file that runs such operators and keeps no result.
};

/** The first row that fits a frame counts, so a library comes before those that it may be linked into. */
extern const struct library libraries[];
extern const size_t library_count;

/** The methods by which a model of Keras, Flax or the user's own is run. */
extern const patterns model_calls;

/* PyTorch's tensors. */

#define TENSOR_OWNER "PyTorch"
#define TENSOR_BINARY "libc10" // How the name of their allocator's binary starts.
#define TENSOR_CALL "torch.allocate"
#define WORKSPACE_OWNER "cuBLAS"

/** Functions whose frames are signs. */
struct telltale {
    unsigned signs;   // 0 ends the list.
    const char *file; // Part of the path of a Python file, or NULL for native functions.
    patterns functions;
};
extern const struct telltale torch_telltales[];

/** An operator's entry is named after it and its overload. Most overloads start with a capital. These do not.
 */
extern const patterns torch_overloads;

/** Globs for the operators whose own names end as one of those does. */
extern const patterns torch_whole_names;
