#pragma once

#include "analyzer/base/error.h"

/** The command's side of the pytest plugin. Gets the arguments after GMT_FOLLOW_ARGUMENT. */
struct error *follow_tests_main(int argc, char **argv);
