/*
 * A notebook's kernel compiles each cell as a file that is named by a hash and does not exist. The Python
 * package says which cell each is.
 */
#pragma once

#include <stddef.h>

/** From now on, frames in @file are defined as in "cell @number". */
void cell_add(const char *file, size_t number);

/** If the @length bytes at @file are a cell's, write its name over them, in under 32 bytes. Returns the
 * length. */
size_t cell_rename(char *file, size_t length);
