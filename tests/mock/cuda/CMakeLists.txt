set(CMAKE_C_VISIBILITY_PRESET hidden)

file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.c)
add_library(mock_cuda SHARED ${driver_sources})
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
target_link_libraries(mock_cuda PRIVATE mock_machine)
# As in NVIDIA's driver, lookups and inner calls must not find a preloaded library's exports.
target_link_options(mock_cuda PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete)
install(TARGETS mock_cuda LIBRARY DESTINATION ${MOCK_INSTALL_DIR})
