# What a user's build needs to find the annotation header. Each file finds the prefix from its own place.
include(CMakePackageConfigHelpers)
configure_file(gpumemtrace.pc.in gpumemtrace.pc @ONLY)
write_basic_package_version_file(gpumemtrace-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(FILES gpumemtrace/annotate.h DESTINATION include/gpumemtrace)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/gpumemtrace.pc DESTINATION lib/pkgconfig)
install(FILES gpumemtrace-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/gpumemtrace-config-version.cmake
        DESTINATION lib/cmake/gpumemtrace)
