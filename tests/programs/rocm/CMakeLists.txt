# The programs here run on real GPUs too. Those in mock/ need the mock HSA runtime, and those in stub/ a stand-in for HIP 7.

# A test learns from the loader which functions a program has called.
add_link_options(LINKER:-z,lazy)

if(TARGET mock_hsa)
    foreach(source hsa_direct.c mock/hsa_code.c mock/hsa_mappings.c mock/hsa_mock.c)
        get_filename_component(name ${source} NAME_WE)
        add_executable(${name} ${source})
        target_include_directories(${name} SYSTEM PRIVATE ${HSA_INCLUDE_DIR})
        target_link_libraries(${name} PRIVATE mock_hsa ${CMAKE_DL_LIBS})
        # With no run path, the environment decides whether it gets the mock or the real runtime.
        set_target_properties(${name} PROPERTIES SKIP_BUILD_RPATH ON)
    endforeach()

    add_library(hip_stub SHARED stub/runtime.c stub/virtual.c)
    set_target_properties(hip_stub PROPERTIES OUTPUT_NAME amdhip64 SOVERSION 7
                          LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/stub)
    target_compile_options(hip_stub PRIVATE -Wno-unused-parameter)
    target_include_directories(hip_stub SYSTEM PRIVATE ${HSA_INCLUDE_DIR})
    target_link_libraries(hip_stub PRIVATE mock_hsa)
    target_link_options(hip_stub PRIVATE LINKER:-Bsymbolic)
    add_executable(hip_7 stub/hip_7.c)
    target_link_libraries(hip_7 PRIVATE hip_stub)
endif()

find_library(HIP_LIBRARY amdhip64 HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES lib)
find_library(HIP6_LIBRARY libamdhip64.so.6 NO_DEFAULT_PATH PATH_SUFFIXES hip-6/lib
             PATHS ENV GPUMEMTRACE_DEPS $ENV{XDG_CACHE_HOME}/gpumemtrace-dev $ENV{HOME}/.cache/gpumemtrace-dev)
find_path(DEPS_DIR hip-7.2/.installed NO_DEFAULT_PATH
          PATHS ENV GPUMEMTRACE_DEPS $ENV{XDG_CACHE_HOME}/gpumemtrace-dev $ENV{HOME}/.cache/gpumemtrace-dev)
if(NOT HIP_INCLUDE_DIR OR NOT HIP_LIBRARY)
    return()
endif()

function(add_hip_program name source)
    add_executable(${name} ${source})
    target_include_directories(${name} SYSTEM PRIVATE ${HIP_INCLUDE_DIR})
    target_compile_definitions(${name} PRIVATE __HIP_PLATFORM_AMD__)
    target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${ARGN})
    # What HIP itself needs is found through its own run path.
    target_link_options(${name} PRIVATE LINKER:--allow-shlib-undefined)
endfunction()

# A HIP of .dev/rocm-7.sh needs the libc that was unpacked with it, and so that libc's loader.
function(add_unpacked_hip_program version name source)
    set(root ${DEPS_DIR}/hip-${version}/usr)
    set(folder ${root}/lib/${CMAKE_LIBRARY_ARCHITECTURE})
    file(GLOB loader ${folder}/ld-linux*)
    # libLLVM's own run path hides the program's, so the program loads what libLLVM needs.
    file(GLOB beneath_llvm ${folder}/libedit.so.? ${folder}/libffi.so.? ${folder}/libxml2.so.?? ${folder}/libz3.so.?
         ${folder}/libz.so.? ${folder}/libzstd.so.? ${folder}/libstdc++.so.? ${folder}/libm.so.?)
    set(HIP_INCLUDE_DIR ${root}/include)
    add_hip_program(${name}_${version} ${source} -Wl,--no-as-needed ${beneath_llvm} ${ARGN})
    target_link_options(${name}_${version} PRIVATE LINKER:--dynamic-linker=${loader},--disable-new-dtags)
    add_dependencies(rocm_7_programs ${name}_${version})
    set_target_properties(${name}_${version} PROPERTIES EXCLUDE_FROM_ALL ON)
endfunction()

function(add_unpacked_hip_programs name source)
    foreach(version 6.4 7.2)
        set(library ${DEPS_DIR}/hip-${version}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/libamdhip64.so)
        if(NOT EXISTS ${library})
            continue()
        elseif(name MATCHES _opened$)
            add_unpacked_hip_program(${version} ${name} ${source})
            target_compile_definitions(${name}_${version} PRIVATE OPEN_HIP)
        else()
            add_unpacked_hip_program(${version} ${name} ${source} ${library})
        endif()
    endforeach()
endfunction()
add_custom_target(rocm_7_programs)

# HIP 6.3 comes without headers, so the programs lay out for themselves the structures that changed in 6.0.
function(add_linked_hip_programs name source)
    add_hip_program(${name} ${source} ${HIP_LIBRARY})
    add_unpacked_hip_programs(${name} ${source})
    if(HIP6_LIBRARY)
        add_hip_program(${name}_hip6 ${source} ${HIP6_LIBRARY})
    endif()
endfunction()

add_linked_hip_programs(hip_card mock/hip_card.c)
add_linked_hip_programs(hip_code mock/hip_code.c)
add_linked_hip_programs(hip_every_gpu mock/hip_every_gpu.c)
add_linked_hip_programs(hip_mock mock/hip_mock.c)
add_linked_hip_programs(hip_own mock/hip_own.c)
foreach(name hip_allocations hip_copies hip_devices hip_failures hip_threads)
    add_linked_hip_programs(${name} ${name}.c)
    add_hip_program(${name}_opened ${name}.c)
    target_compile_definitions(${name}_opened PRIVATE OPEN_HIP)
    add_unpacked_hip_programs(${name}_opened ${name}.c)
endforeach()

foreach(name hip_shapes hip_lifetimes hip_capture hip_errors hip_graphs)
    add_linked_hip_programs(${name} ${name}.c)
endforeach()
