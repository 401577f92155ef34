#pragma once

/** Call when the trace has been opened. If a late destructor did that, nothing else would ever end it. */
void lifetime_catch_up(void);
