# What a wheel has beyond the installed tree. pyproject.toml puts that tree inside the Python package.

foreach(program gpumemtrace gpumemtrace-demo)
    add_executable(launch_${program} launcher.c)
    target_compile_definitions(launch_${program} PRIVATE PROGRAM="${program}")
    set_target_properties(launch_${program} PROPERTIES OUTPUT_NAME ${program} RUNTIME_OUTPUT_DIRECTORY scripts)
    install(TARGETS launch_${program} RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
endforeach()

# A wheel stores a link as a copy. That suits libcuda.so, which programs link to, and for which the mock's loader
# opens libcuda.so.1. An AMD card has no such loader, and a copy of its runtime would be a second GPU.
if(TARGET mock_hsa)
    add_library(mock_hsa_name MODULE forward.c)
    target_link_libraries(mock_hsa_name PRIVATE mock_hsa)
    target_link_options(mock_hsa_name PRIVATE LINKER:--no-as-needed LINKER:--disable-new-dtags)
    set_target_properties(mock_hsa_name PROPERTIES OUTPUT_NAME hsa-runtime64 LIBRARY_OUTPUT_DIRECTORY mock
                          INSTALL_RPATH $ORIGIN)
    install(CODE "file(REMOVE \"\${CMAKE_INSTALL_PREFIX}/lib/gpumemtrace/mock/libhsa-runtime64.so\")")
    install(TARGETS mock_hsa_name LIBRARY DESTINATION lib/gpumemtrace/mock)
endif()

if(NOT GPUMEMTRACE_VENDOR)
    # The libraries may be those of a conda environment, where the loader does not look.
    set_target_properties(gpumemtrace PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    return()
endif()

install(FILES fonts.conf DESTINATION lib/gpumemtrace/vendor)
install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${Python_EXECUTABLE}\"
              \"${CMAKE_CURRENT_SOURCE_DIR}/vendor.py\" \"${GPUMEMTRACE_VENDOR}\" \"\${CMAKE_INSTALL_PREFIX}\"
              \"${SKBUILD_METADATA_DIR}/licenses\")")
