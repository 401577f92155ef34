# The first is for the tests, which copy it about. The second is installed, and finds the mock from its own place.
foreach(target demo gpumemtrace-demo)
    add_executable(${target} train.c)
    target_link_libraries(${target} PRIVATE mock_cudart_12)
    # A tail call would drop its caller from the stacks that the demo is there to show.
    target_compile_options(${target} PRIVATE -fno-optimize-sibling-calls)
endforeach()
set_target_properties(gpumemtrace-demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
                      BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/../lib/gpumemtrace/mock)

# A package strips its targets, but not its files, and the report needs the demo's debug information.
install(PROGRAMS $<TARGET_FILE:gpumemtrace-demo> DESTINATION bin)
install(FILES train.c DESTINATION share/doc/gpumemtrace)
