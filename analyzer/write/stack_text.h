/* Stacks and sites as people read them: the user's own frames, a line each, with their places in a column. */
#pragma once

#include <stdio.h>

#include "analyzer/analysis/sites.h"

/** Print @stack from the cursor, which is at column @indent, and end the line. */
void stack_text_print(FILE *file, const struct stack *stack, int indent);

/** Print the first @top of @sites, and a line for the rest. @singular and @plural say what they count. */
void stack_text_print_sites(FILE *file, const struct sites *sites, size_t top, const char *singular,
                            const char *plural);
