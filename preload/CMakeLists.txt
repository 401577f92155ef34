file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c ${PROJECT_SOURCE_DIR}/hooks/*.c ${PROJECT_SOURCE_DIR}/hooks/*.S)
add_library(preload SHARED ${sources})
set_target_properties(preload PROPERTIES OUTPUT_NAME gpumemtrace C_VISIBILITY_PRESET hidden)
target_compile_options(preload PRIVATE -fasynchronous-unwind-tables -fno-plt -U_FORTIFY_SOURCE)
# Or the compiler would turn its loops into calls to themselves, or drop what it has yet to emit calls to.
set_source_files_properties(strings.c PROPERTIES COMPILE_OPTIONS "-fno-builtin;-fno-lto")

# Exports carry no symbol version, since only then do they stand in for every version of a vendor's function.
# Binding at load keeps the loader out of signal handlers and off small stacks.
target_link_options(preload PRIVATE LINKER:-z,now LINKER:-z,nodelete LINKER:-Bsymbolic-functions LINKER:--as-needed
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(preload PRIVATE ${CMAKE_DL_LIBS} pthread)
set_target_properties(preload PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# An event passes through a dozen small functions in as many files.
if(NOT GPUMEMTRACE_SANITIZE)
    include(CheckIPOSupported)
    check_ipo_supported(RESULT can_optimize_at_link LANGUAGES C)
    set_target_properties(preload PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${can_optimize_at_link})
endif()

install(TARGETS preload LIBRARY DESTINATION lib)
