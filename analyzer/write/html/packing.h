/* Text as a page carries it: gzip in base64, in which no name from a trace can be taken for markup. */
#pragma once

#include <stdio.h>

#include "analyzer/base/error.h"

void base64_write(FILE *file, const unsigned char *bytes, size_t size);

/** What is written to @result goes packed to @file. It is whole once fclose(@result) has succeeded. */
struct error *packing_open(FILE *file, FILE **result);
