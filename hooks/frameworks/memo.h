/*
 * What has been found out about a framework's objects, in one table of fixed size that any thread may use
 * without a lock. An entry may be pushed out, and one that is torn between two writers matches nothing.
 */
#pragma once

#include "preload/preload.h"

enum memo_kind {
    MEMO_NAME,       // By a digest of its text.
    MEMO_MODULE,     // By its identity.
    MEMO_SEEN,       // One module has run after another, or an optimizer has stepped.
    MEMO_VERSION,    // By the address of a model: that of its attributes at its last call.
    MEMO_CLAIM,      // By the address of a block whose role has been recorded.
    MEMO_WEIGHT,     // By a c10::TensorImpl that FSDP gives new memory for each use.
    MEMO_NODE,       // By the address of a class's virtual table or Python type.
    MEMO_OWNER,      // By a first step of a path: the class of the model that took it.
    MEMO_EXECUTABLE, // By the address of one that PJRT has loaded.
};

struct memo {
    struct name *name;
    uint64_t number, address; // What these mean depends on the kind.
};

bool memo_find(enum memo_kind kind, uint64_t key, struct memo *result);
void memo_put(enum memo_kind kind, uint64_t key, struct memo memo);

/** Returns whether it was there. */
bool memo_remove(enum memo_kind kind, uint64_t key);

uint64_t memo_digest(const char *text);

/** A name for @text that lasts for good, and is the same for the same text. NULL once there is no room. */
struct name *memo_name(const char *text);
