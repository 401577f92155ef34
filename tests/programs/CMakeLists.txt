set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
include_directories(${CMAKE_CURRENT_SOURCE_DIR})
add_compile_options(-g)

add_subdirectory(damage)
add_subdirectory(symbols)
# The others hold none of the product's code, so a sanitized build takes them from the plain one.
if(GPUMEMTRACE_SANITIZE)
    return()
endif()

# The program takes the name "demo" in this build folder, so its own build files go elsewhere.
add_subdirectory(demo demo-build)
add_subdirectory(budget)
add_subdirectory(cuda)
add_subdirectory(python)
add_subdirectory(rocm)
add_subdirectory(timing)
add_subdirectory(harm)
add_subdirectory(job)
add_subdirectory(stacks)
add_subdirectory(torch)
add_subdirectory(regions)
