/*
 * A survey reads a model's or an optimizer's own dictionaries: it names each module by its path, and records
 * which blocks are parameters and optimizer state. It takes about 10 microseconds a module, so surveys have a
 * budget. One that is over it, or that meets another under way, does nothing.
 */
#pragma once

#include "hooks/frameworks/memo.h"
#include "preload/python/containers.h"

/** Each has a budget of its own. */
enum survey_reason {
    SURVEY_NEEDED,
    SURVEY_ROUTINE, // Nothing shows that the model has changed.
    SURVEY_OPTIMIZER,
    SURVEY_GATHERED,
};

bool survey_is_affordable(enum survey_reason reason);

/**
 * Afterwards, each module in the tree of @root has a MEMO_MODULE: its path, the survey's number, and @root.
 * @root may be anything, and what is no module has none.
 */
void survey_model(const struct layout *layout, uintptr_t root, enum survey_reason reason);

void survey_optimizer(const struct layout *layout, uintptr_t optimizer);

/** FSDP gathers parameters only for their use. If there is such a model, claim those of @module, which runs.
 */
void survey_gathered(const struct layout *layout, uintptr_t module, struct name *name);

/** If survey_gathered() has seen @tensor, claim its present memory at @address too, and say for which
 * @module. */
bool claim_gathered(uintptr_t tensor, uint64_t address, struct name **module);

/** Whether a block that a survey found has been freed since the last call. */
bool survey_is_outdated(void);

/** Whether any survey has found a parameter. */
bool survey_found_parameters(void);

/** Record the role of the block at @address, unless that has been done. */
void claim_once(uint64_t address, enum gmt_role role, struct name *module);

/** Whether the block at @address has been claimed. If so, @module is whose it is, or NULL. */
bool claim_find(uint64_t address, struct name **module);

/** The block at @address is being freed. */
void claim_forget(uint64_t address);
