set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# The vendors fix the signatures, and most of their parameters mean nothing where nothing is computed.
add_compile_options(-Wno-unused-parameter)
# A stack must show the public function that allocated, as it does in the real library.
add_compile_options(-fno-optimize-sibling-calls)

add_library(mock_stand_in STATIC stand_in.c)
target_link_libraries(mock_stand_in PUBLIC mock_machine rt)
add_custom_target(mock_libraries)

# Build names/NAME.txt, with NAME.c and NAME_*.c, into one file for each release. A release is
# FILE:MAJOR,MINOR,PATCH,CUDA. `statuses` are the library's for a bad argument and for "not supported".
# `version` is that of its symbols: FILE for the file's name, or NONE.
function(add_stand_in name statuses version)
    set(table ${CMAKE_CURRENT_SOURCE_DIR}/names/${name}.txt)
    set(expand ${CMAKE_CURRENT_SOURCE_DIR}/names/expand.sh)
    add_custom_command(OUTPUT ${name}-names.c COMMAND bash ${expand} ${table} ${name}-names.c
                       DEPENDS ${table} ${expand})
    set_source_files_properties(${name}-names.c PROPERTIES COMPILE_OPTIONS "-O0;-g0;-fno-sanitize=all")
    file(GLOB sources CONFIGURE_DEPENDS ${name}.c ${name}_*.c)
    add_library(mock_${name} OBJECT ${name}-names.c ${sources})

    foreach(release IN LISTS ARGN)
        string(REGEX MATCH "(.*):(.*)" _ ${release})
        set(file ${CMAKE_MATCH_1})
        set(target mock_${file})
        add_library(${target} SHARED release.c)
        set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${file} SUFFIX "")
        target_compile_definitions(${target} PRIVATE STAND_IN=${statuses},${CMAKE_MATCH_2})
        target_link_libraries(${target} PRIVATE mock_${name} mock_stand_in)
        # Every process of a dry run maps all of these, and two segments cost less than four.
        target_link_options(${target} PRIVATE LINKER:-Bsymbolic LINKER:-z,noseparate-code LINKER:--as-needed)
        if(NOT version STREQUAL NONE)
            string(REPLACE FILE ${file} node ${version})
            file(CONFIGURE OUTPUT ${file}.map CONTENT "${node} { global: *; };\n")
            target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/${file}.map)
        endif()
        install(TARGETS ${target} LIBRARY DESTINATION ${MOCK_INSTALL_DIR})
        add_dependencies(mock_libraries ${target})
        list(APPEND stand_ins ${target})
    endforeach()
    set(stand_ins ${stand_ins} PARENT_SCOPE)
endfunction()

# mock/files.h names the same files.
add_stand_in(cublas    7,15      FILE libcublas.so.12:12,9,1,12090    libcublas.so.13:13,1,0,13000
             libcublas.so.11:11,11,3,11080)
add_stand_in(cublasLt  7,15      FILE libcublasLt.so.12:12,9,1,12090  libcublasLt.so.13:13,1,0,13000
             libcublasLt.so.11:11,11,3,11080)
add_stand_in(cufft     4,16      FILE libcufft.so.11:11,4,1,12090     libcufft.so.12:12,0,0,13000
             libcufft.so.10:10,9,0,11080)
add_stand_in(cusolver  3,9       FILE libcusolver.so.11:11,7,5,12090  libcusolver.so.12:12,0,4,13000)
add_stand_in(cupti     1,27      FILE libcupti.so.12:28,0,0,12090     libcupti.so.13:130001,0,0,13000)
add_stand_in(nvrtc     3,11      FILE libnvrtc.so.12:12,9,0,12090     libnvrtc.so.13:13,0,0,13000
             libnvrtc.so.11.2:11,8,0,11080)
add_stand_in(nvJitLink 3,6       FILE libnvJitLink.so.12:12,9,0,12090 libnvJitLink.so.13:13,0,0,13000)
add_stand_in(nvjpeg    2,9       FILE libnvjpeg.so.12:12,4,0,12090    libnvjpeg.so.13:13,0,1,13000)
add_stand_in(curand    104,204   FILE libcurand.so.10:10,4,0,12090)
add_stand_in(cusparse  3,10      FILE libcusparse.so.12:12,6,3,12090  libcusparse.so.11:11,7,5,11080)
# PyTorch rejects a cuDNN that is older than the one it was built with, so this is newer than any.
add_stand_in(cudnn     2000,3000 FILE libcudnn.so.9:9,90,0,12090      libcudnn.so.8:8,9,7,11080)
add_stand_in(nccl      4,5       NONE libnccl.so.2:2,28,9,12090)
add_stand_in(nvml      2,3       NONE libnvidia-ml.so.1:0,0,0,0)
add_stand_in(cufile    5022,5007 NONE libcufile.so.0:0,0,0,0)
add_stand_in(cudss     3,4       NONE libcudss.so.0:0,0,0,0)
add_stand_in(magma     -1,-103   NONE libmagma.so:2,9,0,0)
add_stand_in(cusparseLt 3,10     NONE libcusparseLt.so.0:0,8,1,0)
add_stand_in(nvshmem   1,3       NVSHMEM libnvshmem_host.so.3:0,0,0,0)
add_stand_in(nvToolsExt 0,0      FILE libnvToolsExt.so.1:0,0,0,0)
foreach(part c ial icc idei if ig im ist isu itc s)
    add_stand_in(npp${part} -8,-9999 FILE libnpp${part}.so.12:12,4,1,12090 libnpp${part}.so.13:13,0,1,13000)
endforeach()

set(stand_ins ${stand_ins} PARENT_SCOPE)
