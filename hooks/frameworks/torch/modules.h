/* Which nn.Module a thread is running, from the `self` of the calls that it is in. */
#pragma once

#include "preload/framework.h"

/**
 * If the thread is in a module's call, other than in its outermost `waiting` Python calls, add the forward
 * phase to @place. Its `module` is then the innermost one that has a known path, or NULL.
 */
void modules_locate(struct framework_place *place);

/** The thread has had an event whose place is not wanted. */
void modules_follow(void);
