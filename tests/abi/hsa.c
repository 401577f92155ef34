#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include "hooks/rocm/layouts.h"
#include "hooks/rocm/table.h"
#include "tests/abi/abi.h"

#define STATUS hsa_status_t

ASSERT_ABI(HSA_ABI)
HSA_HOOKS(ASSERT_HOOK)
HSA_RUNTIME_HOOKS(ASSERT_HOOK)
HSA_MAPPING_HOOKS(ASSERT_HOOK)
HSA_CODE_HOOKS(ASSERT_HOOK)
HSA_UNSEEN_HOOKS(ASSERT_HOOK)
HSA_SIGNAL_HOOKS(ASSERT_HOOK)
HSA_QUERIES(ASSERT_PROTOTYPE)
