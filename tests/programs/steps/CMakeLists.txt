if(CUDA_INCLUDE_DIR)
    add_executable(steps_loops loops.c)
    target_include_directories(steps_loops SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
    target_link_libraries(steps_loops PRIVATE mock_cuda Threads::Threads)
    # An optimizing compiler would peel and unroll the loops.
    target_compile_options(steps_loops PRIVATE -O0)

    add_executable(steps_endless endless.c)
    target_include_directories(steps_endless SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
    target_link_libraries(steps_endless PRIVATE mock_cuda Threads::Threads rt)
    target_compile_options(steps_endless PRIVATE -O0)
endif()
