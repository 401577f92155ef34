/* Links the driver, as PyCUDA does. */
#define DRIVER(name) name
#include "driver_calls.h"
