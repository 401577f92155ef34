/* CUDA and HIP name their runtime calls alike, so one program serves both: GPU(Malloc), API "Malloc". */
#pragma once

#ifdef __CUDACC__
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#define API "cuda"
#else
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define API "hip"
#endif
