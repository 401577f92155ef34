# The vendors' headers are optional: what needs them is left out, and its tests say so.
find_path(CUDA_INCLUDE_DIR cuda.h HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES include
          CMAKE_FIND_ROOT_PATH_BOTH)
find_path(HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
find_path(HSA_INCLUDE_DIR hsa/hsa_ext_amd.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include
          CMAKE_FIND_ROOT_PATH_BOTH)
# This machine's CUDA and HSA headers serve a cross build too, as long as the target's libc comes first.
if(CMAKE_CROSSCOMPILING)
    add_compile_options(-idirafter/usr/include)
endif()
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    add_compile_definitions(LITTLEENDIAN_CPU=) # Older HSA headers know only x86's byte order.
endif()
if(CUDA_INCLUDE_DIR)
    file(STRINGS ${CUDA_INCLUDE_DIR}/cuda.h version_line REGEX "^#define CUDA_VERSION ")
    string(REGEX MATCH "[0-9]+" CUDA_HEADER_VERSION "${version_line}")
    if(CUDA_HEADER_VERSION LESS 12000)
        message(STATUS "The CUDA headers are older than 12.0, so the programs that need them are left out")
        set(CUDA_INCLUDE_DIR "")
    endif()
endif()

find_package(Threads REQUIRED)

# The mock GPU and the demo are part of the product. A toolkit that the tests do not know must not break its build.
add_subdirectory(mock)
add_subdirectory(programs)
if(NOT GPUMEMTRACE_TESTS)
    return()
endif()

add_subdirectory(abi)
if(NOT GPUMEMTRACE_CAPTURE_ONLY)
    add_subdirectory(ring)
    add_subdirectory(unit)
    add_subdirectory(fuzz)
endif()

# Each pytest file is one test, so that CTest runs them side by side. The distribution's Python comes first,
# because that is the one that has its pytest.
find_program(TEST_PYTHON python3 HINTS /usr/bin)
function(add_pytest name tree)
    add_test(NAME ${name}
             COMMAND ${TEST_PYTHON} -m pytest -q ${ARGN} --junitxml=${PROJECT_BINARY_DIR}/results/${name}.xml)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "GPUMEMTRACE_BUILD=${tree};${sanitizer_settings}")
endfunction()

if(GPUMEMTRACE_SANITIZE)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
                    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    get_filename_component(runtime ${runtime} REALPATH)
    set(sanitizer_settings GPUMEMTRACE_PLAIN_BUILD=${GPUMEMTRACE_SANITIZE} GPUMEMTRACE_ASAN_RUNTIME=${runtime})
    set(selection -m "not plain_library")

    # The tests with that marker get a tree with this build's analyzer and the plain build's libraries.
    set(mixed ${PROJECT_BINARY_DIR}/plain-library)
    file(MAKE_DIRECTORY ${mixed}/bin)
    add_custom_command(OUTPUT ${mixed}/bin/gpumemtrace DEPENDS gpumemtrace
                       COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:gpumemtrace> ${mixed}/bin)
    add_custom_target(plain_library_tree ALL DEPENDS ${mixed}/bin/gpumemtrace)
    file(CREATE_LINK ${GPUMEMTRACE_SANITIZE}/lib ${mixed}/lib SYMBOLIC)
    add_pytest(e2e_plain_library ${mixed} ${CMAKE_CURRENT_SOURCE_DIR}/e2e -m plain_library)
endif()

file(GLOB end_to_end_tests CONFIGURE_DEPENDS e2e/test_*.py)
if(GPUMEMTRACE_CAPTURE_ONLY)
    set(capture "harm_.*|(cuda|rocm)(_entry_points)?|cuda_mock|device_times|library|phases|stacks")
    list(FILTER end_to_end_tests INCLUDE REGEX "/test_(${capture})\\.py$")
endif()
foreach(file IN LISTS end_to_end_tests)
    get_filename_component(name ${file} NAME_WE)
    string(REGEX REPLACE "^test_" "e2e_" name ${name})
    add_pytest(${name} ${PROJECT_BINARY_DIR} ${file} ${selection})
endforeach()
