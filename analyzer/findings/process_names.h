/* How findings and reports name processes. A host's name is the user's text. */
#pragma once

#include "analyzer/findings/balance/overheads.h"

struct process_name {
    char text[320];
};

/** "rank 3" or "pid 4711", with its host if there are several. */
struct process_name process_name(const struct trace *trace, uint32_t process);

/** "ranks 1-7, 12" or "pids 4711, 4713". A long list ends with how many more there are. */
struct process_name process_list_name(const struct trace *trace, const process_list *list);
