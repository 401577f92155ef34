if(CUDA_HEADER_VERSION GREATER_EQUAL 13000)
    add_executable(misuse_habits habits.c)
    target_include_directories(misuse_habits SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
    target_include_directories(misuse_habits PRIVATE ${PROJECT_SOURCE_DIR}/include)
    target_link_libraries(misuse_habits PRIVATE mock_cudart_13 mock_cuda ${CMAKE_DL_LIBS})
    # The findings name these small functions.
    target_compile_options(misuse_habits PRIVATE -O0)
endif()
