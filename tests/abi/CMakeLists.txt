# Compiling these is the check. Older CUDA headers lack some of the functions that we wrap.
if(CUDA_HEADER_VERSION GREATER_EQUAL 13000)
    add_library(abi_cuda OBJECT cuda.c)
    target_include_directories(abi_cuda SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
endif()

# Later HIP headers add const to some parameters, which changes no call.
if(HIP_INCLUDE_DIR)
    add_library(abi_hip OBJECT hip.c)
    target_include_directories(abi_hip SYSTEM PRIVATE ${HIP_INCLUDE_DIR})
    target_compile_definitions(abi_hip PRIVATE __HIP_PLATFORM_AMD__)
    target_compile_options(abi_hip PRIVATE -Wno-deprecated-declarations)
endif()

if(HSA_INCLUDE_DIR)
    add_library(abi_hsa OBJECT hsa.c)
    target_include_directories(abi_hsa SYSTEM PRIVATE ${HSA_INCLUDE_DIR})
endif()
