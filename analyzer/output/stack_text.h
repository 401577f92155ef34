/* Stacks and sites as people read them: the user's own frames, a line each, with their places in a column. */
#pragma once

#include <stdio.h>

#include "analyzer/query/sites.h"

/** Print @stack from the cursor, which is at column @indent, and end the line. */
void stack_text_print(FILE *file, const struct stack *stack, int indent);

/** Print the first @top of @sites, which hold blocks, and a line for the rest. */
void stack_text_print_sites(FILE *file, const struct sites *sites, size_t top);

/** Those two with one line for each site, which leaves out the callers of the user's innermost frame. */
void stack_text_print_sites_briefly(FILE *file, const struct sites *sites, size_t top);
void stack_text_print_briefly(FILE *file, const struct stack *stack);
