/* On a network file system a process keeps its ring in shared memory, and leaves it there if it is killed. */
#pragma once

/** Move into @folder the rings that its dead processes left on this host. A failure is a line on stderr. */
void salvage_rings(const char *folder);
