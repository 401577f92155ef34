if(NOT CUDA_HEADER_VERSION GREATER_EQUAL 13000)
    return()
endif()
include_directories(SYSTEM ${CUDA_INCLUDE_DIR})
add_compile_options(-fno-optimize-sibling-calls)

# Stand-ins with the file names by which a report knows the real libraries.
foreach(name nccl cublas custom)
    add_library(job_${name} MODULE library.c)
    set_target_properties(job_${name} PROPERTIES OUTPUT_NAME ${name}_stand_in)
    target_link_libraries(job_${name} PRIVATE mock_cuda)
endforeach()

add_executable(job_script script.c)
target_link_libraries(job_script PRIVATE mock_cuda ${CMAKE_DL_LIBS})

add_library(job_broken_nvml MODULE broken_nvml.c)
set_target_properties(job_broken_nvml PROPERTIES OUTPUT_NAME broken_nvml)
