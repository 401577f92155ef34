add_compile_options(-Wno-deprecated-declarations)

# Compiling these is the check. Older CUDA headers lack some of the functions that we wrap.
if(CUDA_HEADER_VERSION GREATER_EQUAL 13000)
    add_library(abi_cuda OBJECT cuda.c)
    target_include_directories(abi_cuda SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
endif()

# The rows follow HIP 5. Later headers add const to some parameters, which changes no call.
if(HIP_INCLUDE_DIR AND EXISTS ${HIP_INCLUDE_DIR}/hip/hip_version.h)
    file(STRINGS ${HIP_INCLUDE_DIR}/hip/hip_version.h is_hip_5 REGEX "^#define HIP_VERSION_MAJOR 5")
endif()
if(is_hip_5)
    add_library(abi_hip OBJECT hip.c)
    target_include_directories(abi_hip SYSTEM PRIVATE ${HIP_INCLUDE_DIR})
    target_compile_definitions(abi_hip PRIVATE __HIP_PLATFORM_AMD__)
endif()

if(HSA_INCLUDE_DIR)
    add_library(abi_hsa OBJECT hsa.c)
    target_include_directories(abi_hsa SYSTEM PRIVATE ${HSA_INCLUDE_DIR})
endif()
