# The vendors' headers are optional: what needs them is left out, and its tests say so.
find_path(CUDA_INCLUDE_DIR cuda.h HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES include)
find_path(HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
find_path(HSA_INCLUDE_DIR hsa/hsa_ext_amd.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
if(CUDA_INCLUDE_DIR)
    file(STRINGS ${CUDA_INCLUDE_DIR}/cuda.h version_line REGEX "^#define CUDA_VERSION ")
    string(REGEX MATCH "[0-9]+" CUDA_HEADER_VERSION "${version_line}")
endif()

add_subdirectory(abi)
add_subdirectory(ring)
add_subdirectory(mock)
add_subdirectory(programs)
add_subdirectory(unit)
add_subdirectory(fuzz)

# Each pytest file is one test, so that CTest runs them side by side. The distribution's Python comes first,
# because that is the one that has its pytest.
find_program(TEST_PYTHON python3 HINTS /usr/bin)
file(GLOB end_to_end_tests CONFIGURE_DEPENDS e2e/test_*.py)
foreach(file IN LISTS end_to_end_tests)
    get_filename_component(name ${file} NAME_WE)
    string(REGEX REPLACE "^test_" "e2e_" name ${name})
    add_test(NAME ${name}
             COMMAND ${TEST_PYTHON} -m pytest -q ${file} --junitxml=${PROJECT_BINARY_DIR}/results/${name}.xml)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT GPUMEMTRACE_BUILD=${PROJECT_BINARY_DIR})
endforeach()
