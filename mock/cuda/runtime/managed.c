/* Advice and prefetches for managed memory. */
#include "mock/cuda/runtime/runtime.h"

#define ADVISE_BY_LOCATION(name)                                                                        \
    WITH_CONTEXT(name,                                                                                  \
                 (const void *pointer, size_t size, cudaMemoryAdvise advice, cudaMemLocation location), \
                 driver->cuMemAdvise_v2(as_address(pointer), size, advice, location))
#define PREFETCH_TO_LOCATION(name)                                                                           \
    TWINS(name, _ptsz,                                                                                       \
          (const void *pointer, size_t size, cudaMemLocation location, unsigned flags, cudaStream_t stream), \
          driver->cuMemPrefetchAsync_v2(as_address(pointer), size, location, flags, stream))

#if RUNTIME_MAJOR <= 12
ADVISE_BY_LOCATION(cudaMemAdvise_v2)
PREFETCH_TO_LOCATION(cudaMemPrefetchAsync_v2)
WITH_CONTEXT(cudaMemAdvise, (const void *pointer, size_t size, cudaMemoryAdvise advice, int device),
             driver->cuMemAdvise(as_address(pointer), size, advice, device))
TWINS(cudaMemPrefetchAsync, _ptsz, (const void *pointer, size_t size, int device, cudaStream_t stream),
      driver->cuMemPrefetchAsync(as_address(pointer), size, device, stream))
#else
ADVISE_BY_LOCATION(cudaMemAdvise)
PREFETCH_TO_LOCATION(cudaMemPrefetchAsync)

#define PREFETCH_BATCH(name)                                                                                \
    TWINS(cuda##name, _ptsz,                                                                                \
          (void **pointers, size_t *sizes, size_t count, cudaMemLocation *locations, size_t *starts,        \
           size_t location_count, unsigned long long flags, cudaStream_t stream),                           \
          driver->cu##name((CUdeviceptr *)pointers, sizes, count, locations, starts, location_count, flags, \
                           stream))
PREFETCH_BATCH(MemPrefetchBatchAsync)
PREFETCH_BATCH(MemDiscardAndPrefetchBatchAsync)
TWINS(cudaMemDiscardBatchAsync, _ptsz,
      (void **pointers, size_t *sizes, size_t count, unsigned long long flags, cudaStream_t stream),
      driver->cuMemDiscardBatchAsync((CUdeviceptr *)pointers, sizes, count, flags, stream))
#endif

TWINS(cudaStreamAttachMemAsync, _ptsz, (cudaStream_t stream, void *pointer, size_t size, unsigned flags),
      driver->cuStreamAttachMemAsync(stream, as_address(pointer), size, flags))
WITH_CONTEXT(cudaMemRangeGetAttribute,
             (void *value, size_t value_size, cudaMemRangeAttribute attribute, const void *pointer,
              size_t size),
             driver->cuMemRangeGetAttribute(value, value_size, attribute, as_address(pointer), size))
WITH_CONTEXT(cudaMemRangeGetAttributes,
             (void **values, size_t *value_sizes, cudaMemRangeAttribute *attributes, size_t count,
              const void *pointer, size_t size),
             driver->cuMemRangeGetAttributes(values, value_sizes, attributes, count, as_address(pointer),
                                             size))
