find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(ANALYZER_LIBRARIES REQUIRED IMPORTED_TARGET ${ANALYZER_MODULES})

# Everything but main() is a library, so that unit tests and fuzzers link the same code.
file(GLOB_RECURSE analyzer_sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM analyzer_sources ${CMAKE_CURRENT_SOURCE_DIR}/cli/main.c)

# Plots need cairo's headers to build, and load the library itself only when one is drawn:
# linked, it brings 18 libraries that nearly double the start-up of every command.
option(GPUMEMTRACE_PLOTS "Draw plots, if cairo is found" ON)
if(GPUMEMTRACE_PLOTS)
  pkg_check_modules(CAIRO cairo cairo-png cairo-svg cairo-pdf)
endif()
if(GPUMEMTRACE_PLOTS AND CAIRO_FOUND)
  list(TRANSFORM CAIRO_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE cairo_options)
  set_source_files_properties(output/export/regions/plot/canvas.c output/export/regions/plot/cairo_library.c
    PROPERTIES COMPILE_OPTIONS "${cairo_options}")
  set_source_files_properties(output/export/regions/export.c PROPERTIES COMPILE_DEFINITIONS HAVE_CAIRO)
else()
  list(FILTER analyzer_sources EXCLUDE REGEX "/output/export/regions/plot/")
endif()

file(GLOB page_files CONFIGURE_DEPENDS output/html/page/*)
set(page_source ${CMAKE_CURRENT_BINARY_DIR}/html_assets.c)
add_custom_command(OUTPUT ${page_source} DEPENDS output/html/embed.cmake ${page_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${page_source} -P ${CMAKE_CURRENT_SOURCE_DIR}/output/html/embed.cmake)

add_library(analyzer STATIC ${analyzer_sources} ${page_source})

# Only the demangler is wanted from the C++ runtime, so no C++ compiler has to be installed.
set(demangler -l:libstdc++.so.6)
if(GPUMEMTRACE_VENDOR)
  set(demangler -l:libsupc++.a)
endif()
target_link_libraries(analyzer PUBLIC PkgConfig::ANALYZER_LIBRARIES ${demangler} m Threads::Threads ${CMAKE_DL_LIBS})

# In a conda environment, GNU libiconv's header lies among those of our libraries, and hides libc's.
find_library(ICONV_LIBRARY iconv PATHS ${ANALYZER_LIBRARIES_LIBRARY_DIRS} NO_DEFAULT_PATH)
if(ICONV_LIBRARY)
  target_link_libraries(analyzer PUBLIC ${ICONV_LIBRARY})
endif()

add_executable(gpumemtrace cli/main.c)
target_link_libraries(gpumemtrace PRIVATE analyzer)
install(TARGETS gpumemtrace RUNTIME DESTINATION bin)
add_subdirectory(cli/manual)
