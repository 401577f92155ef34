/* The variables that make the dynamic loader put our libraries into a program. */
#pragma once

#include <stdbool.h>

#include "analyzer/base/error.h"

/** Set them in our own environment. The libraries are those installed with this executable. */
struct error *preload_export(bool mock);
