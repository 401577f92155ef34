if(NOT HSA_INCLUDE_DIR)
    message(STATUS "No HSA headers: the mock HSA runtime is left out")
    return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(mock_hsa SHARED ${sources})
set_target_properties(mock_hsa PROPERTIES OUTPUT_NAME hsa-runtime64 SOVERSION 1 LINK_DEPENDS ${exports})
target_include_directories(mock_hsa SYSTEM PRIVATE ${HSA_INCLUDE_DIR})
# CMake never passes /usr/include on, and conda's compiler does not look there by itself.
target_compile_options(mock_hsa PRIVATE -idirafter${HSA_INCLUDE_DIR})
target_link_libraries(mock_hsa PRIVATE mock_machine)
# AMD fixes the signatures, and many of their parameters mean nothing without hardware.
target_compile_options(mock_hsa PRIVATE -Wno-unused-parameter)
# Inner calls must not find a preloaded library's exports, and the worker threads outlive any dlclose.
target_link_options(mock_hsa PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic LINKER:-z,nodelete)
install(TARGETS mock_hsa LIBRARY DESTINATION ${MOCK_INSTALL_DIR})
