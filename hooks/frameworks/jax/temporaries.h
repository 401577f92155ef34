/* An executable asks for its results and its temporaries alike. Only the latter end within the run, and they
 * get a label then. */
#pragma once

/** After the pool has reported @block, which is NULL if it refused. Returns @block. */
void *temporaries_see_block(void *block);

/** Before the pool reports the end of @block. */
void temporaries_see_free(const void *block);
