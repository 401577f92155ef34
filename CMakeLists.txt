cmake_minimum_required(VERSION 3.18)
project(gpumemtrace VERSION 0.1.0 LANGUAGES NONE)

option(GPUMEMTRACE_TESTS "Build the tests too, against whatever GPU headers are installed" OFF)
option(GPUMEMTRACE_WERROR "Treat compiler warnings as errors" OFF)
option(GPUMEMTRACE_FUZZ "Build only the analyzer and its fuzz targets, with clang and its sanitizers" OFF)
option(GPUMEMTRACE_CAPTURE_ONLY "Leave out the analyzer, so that the build needs only libc" OFF)
set(GPUMEMTRACE_SANITIZE "" CACHE PATH "Build with ASan and UBSan, and test with the programs of this plain build")
set(GPUMEMTRACE_VENDOR "" CACHE PATH "Put the libraries of this conda environment into the wheel, as ./dev wheel does")

include(packaging/requirements.cmake)
enable_language(C ASM)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions(_GNU_SOURCE GPUMEMTRACE_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${GPUMEMTRACE_WERROR}>:-Werror>)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
enable_testing()

if(GPUMEMTRACE_FUZZ)
    add_compile_definitions(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
    add_compile_options(-O1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
    add_subdirectory(analyzer)
    add_subdirectory(tests/fuzz)
    return()
endif()

if(GPUMEMTRACE_SANITIZE)
    add_compile_options(-O1 -g1 -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()

add_subdirectory(include)
add_subdirectory(preload)
if(NOT GPUMEMTRACE_CAPTURE_ONLY)
    add_subdirectory(analyzer)
endif()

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

add_subdirectory(mock)
add_subdirectory(tests)
if(SKBUILD)
    add_subdirectory(packaging)
else()
    add_subdirectory(python)
endif()

install(FILES CHANGELOG.md README.md LICENSE DESTINATION share/doc/gpumemtrace)
install(DIRECTORY docs DESTINATION share/doc/gpumemtrace)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gpumemtrace maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Shows who holds the GPU's memory, and who moved it")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Records the GPU allocations and copies of an unmodified CUDA, HIP or HSA program.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libunwind8) # This and cairo are loaded by name.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libcairo2)
include(CPack)
