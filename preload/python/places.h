/* Where Python frames belong among the native ones. */
#pragma once

#include "preload/python/interpreter.h"

/**
 * Each of the @count @places, innermost first, starts as an address in the C frame that evaluates that Python
 * frame, or 0 if unknown. It becomes the number of native frames of @call that lie inside the Python frame.
 * Whatever goes wrong, the results never fall.
 */
void places_find(const struct interpreter *interpreter, const struct call *call, uint64_t *places,
                 size_t count);
