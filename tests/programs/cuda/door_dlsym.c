/* Finds each function with dlsym, as XLA does. */
#include "open_driver.h"

#define DRIVER(name) ((__typeof__(&(name)))driver_symbol(EXPORTED(name)))
#include "driver_calls.h"
