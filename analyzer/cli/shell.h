/* Commands that we suggest to the user. */
#pragma once

#include <stdio.h>

/** Print @path so that it can be pasted into a shell as an operand. It is escaped as by text_print(). */
void shell_print_path(FILE *file, const char *path);
