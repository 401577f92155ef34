find_package(PkgConfig REQUIRED)
pkg_check_modules(ANALYZER_LIBRARIES REQUIRED IMPORTED_TARGET sqlite3 libdw libelf zlib)

# Everything but main() is a library, so that unit tests and fuzzers link the same code.
file(GLOB_RECURSE analyzer_sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM analyzer_sources ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.c)
add_library(analyzer STATIC ${analyzer_sources})

# Only the demangler is wanted from the C++ runtime, so no C++ compiler has to be installed.
target_link_libraries(analyzer PUBLIC PkgConfig::ANALYZER_LIBRARIES -l:libstdc++.so.6 m)

add_executable(gpumemtrace cli/main.c)
target_link_libraries(gpumemtrace PRIVATE analyzer)
install(TARGETS gpumemtrace RUNTIME DESTINATION bin)
