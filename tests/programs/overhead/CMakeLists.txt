if(NOT CUDA_HEADER_VERSION GREATER_EQUAL 13000)
    return()
endif()
include_directories(SYSTEM ${CUDA_INCLUDE_DIR})
set(CMAKE_SKIP_BUILD_RPATH ON)

cuda_program(launches launches.c LINK mock_cuda mock_cudart_13)
target_compile_options(cuda_launches PRIVATE -O2)

add_compile_options(-O0)
cuda_twins(charges charges.c LINK mock_cuda mock_cudart_13)
cuda_program(crowds crowds.c LINK mock_cuda)
cuda_program(filling filling.c LINK mock_cuda)
