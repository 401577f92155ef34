/* The rest of the recording of events is in preload.h. */
#pragma once

#include "preload/preload.h"

/** Follow up a record that went ahead of the real call, which has now returned @status. */
void record_outcome(struct call *call, int status);
