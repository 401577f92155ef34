# find_package(gpumemtrace) gives:
#   gpumemtrace::annotate     link to this to include <gpumemtrace/annotate.h>
#   gpumemtrace::gpumemtrace  the command, for add_test() and custom commands
#   gpumemtrace_PRELOAD       the path of the library, for LD_PRELOAD

get_filename_component(gpumemtrace_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH) # /lib may be a link to /usr/lib.
get_filename_component(gpumemtrace_PREFIX "${gpumemtrace_PREFIX}/../../.." ABSOLUTE)
set(gpumemtrace_PRELOAD "${gpumemtrace_PREFIX}/lib/libgpumemtrace.so")

if(NOT TARGET gpumemtrace::annotate)
    add_library(gpumemtrace::annotate INTERFACE IMPORTED)
    set_target_properties(gpumemtrace::annotate PROPERTIES INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}"
                          INTERFACE_INCLUDE_DIRECTORIES "${gpumemtrace_PREFIX}/include")
    add_executable(gpumemtrace::gpumemtrace IMPORTED)
    set_target_properties(gpumemtrace::gpumemtrace PROPERTIES IMPORTED_LOCATION "${gpumemtrace_PREFIX}/bin/gpumemtrace")
endif()
