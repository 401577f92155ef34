set(CMAKE_C_VISIBILITY_PRESET hidden)

file(GLOB_RECURSE driver_sources CONFIGURE_DEPENDS driver/*.c)
add_library(mock_cuda SHARED ${driver_sources} formats.c)
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_libraries(mock_cuda PRIVATE mock_machine)
# As in NVIDIA's driver, lookups and inner calls must not find a preloaded library's exports.
target_link_options(mock_cuda PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete)
install(TARGETS mock_cuda LIBRARY DESTINATION ${MOCK_INSTALL_DIR})

file(GLOB_RECURSE runtime_sources CONFIGURE_DEPENDS runtime/*.c)
foreach(release 11.0 12 13)
    string(REGEX MATCH "[0-9]+" major ${release})
    set(target mock_cudart_${major})
    add_library(${target} SHARED ${runtime_sources} formats.c)
    set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME libcudart SUFFIX .so.${release})
    target_compile_definitions(${target} PUBLIC RUNTIME_MAJOR=${major})
    target_link_libraries(${target} PRIVATE mock_machine)
    add_dependencies(${target} mock_cuda)

    # The toolkit gives every symbol one version, named after the library. The C++ name is runtime/torch.c's.
    set(script ${CMAKE_CURRENT_BINARY_DIR}/libcudart-${major}.map)
    file(CONFIGURE OUTPUT ${script} CONTENT "libcudart.so.${release} { global: cuda*; __cuda*; _ZN3c10*; local: *; };\n")
    target_link_options(${target} PRIVATE LINKER:-Bsymbolic LINKER:--version-script=${script})
    install(TARGETS ${target} LIBRARY DESTINATION ${MOCK_INSTALL_DIR})
endforeach()

# Older headers lack some of the functions that the mock has.
if(GPUMEMTRACE_TESTS AND CUDA_HEADER_VERSION GREATER_EQUAL 13000)
    file(GLOB checks CONFIGURE_DEPENDS abi/*/check_*.c)
    add_library(mock_cuda_checks OBJECT ${checks})
    target_include_directories(mock_cuda_checks SYSTEM PRIVATE ${CUDA_INCLUDE_DIR})
endif()
