/*
 * The loader binds every mention of a name that we export to us, and none in a plugin that was opened with
 * RTLD_DEEPBIND. This goes over a module's bindings before its code runs. It finds the route of each call,
 * and puts right what should not be ours, or should be.
 */
#pragma once

#include "hooks/scope.h"

/** The caller holds the loader's lock, or the program has yet to start. */
void binding_review(struct scope *scope, size_t place);

/** Write over what the loader has relocated in @module, leaving its pages' protection as it was. False if it
 * cannot be written. */
bool binding_overwrite(const struct module *module, void *place, const void *bytes, size_t size);
