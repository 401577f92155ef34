/* NVTX and Kokkos each load one tool, which a variable names. We take that place where it is free. */
#pragma once

void tools_offer(void);
