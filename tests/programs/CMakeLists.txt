set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})
add_compile_options(-g)

add_subdirectory(demo)
add_subdirectory(cuda)
add_subdirectory(rocm)
add_subdirectory(symbols)
