#pragma once

#include <sys/types.h>

/** Say in @folder that the process @pid, which is about to be killed, has done nothing wrong. */
void witness_stop(const char *folder, pid_t pid);

/** The program @child has ended with @wait_status: date its death, and any others in @folder. */
void witness_deaths(const char *folder, pid_t child, int wait_status);
