# One stand-in for tsl::BFCAllocator under two names: TensorFlow's, and that of another library with its own XLA.
include_directories(${CMAKE_CURRENT_SOURCE_DIR}/../stacks)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs/tensorflow)
foreach(name tensorflow_framework other_xla)
    add_library(${name} MODULE allocator.c)
    target_compile_definitions(${name} PRIVATE NAME="${name}")
    target_link_libraries(${name} PRIVATE mock_cuda)
endforeach()

add_executable(tensorflow_pools pools.c)
target_link_libraries(tensorflow_pools PRIVATE mock_cuda ${CMAKE_DL_LIBS})
