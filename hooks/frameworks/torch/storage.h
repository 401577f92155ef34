/*
 * From a tensor to its memory. The offsets are private and differ between releases, so they are found, by the
 * class names that C++ keeps for each object with a virtual table.
 */
#pragma once

#include "preload/python/containers.h"

/** Whether the C++ object at @object, which may be anything, has a class whose name holds @text. */
bool torch_class_has(struct peek_cache *cache, uintptr_t object, const char *text);

/** The c10::TensorImpl of the Python @object, which may be anything, or 0. @address is its storage's, or 0.
 */
uintptr_t torch_peek_storage(const struct python_reader *reader, uintptr_t object, uint64_t *address);

/** Whether @object, which may be anything, is a plain c10::TensorImpl. */
bool torch_is_tensor(uintptr_t object);

/** The address of the storage of @tensor, a c10::TensorImpl that the calling thread holds, or 0. */
uint64_t torch_storage(uintptr_t tensor);
