# Name all that the build lacks in one message, before CMake stops at the first of it in its own words.

set(ANALYZER_MODULES sqlite3 libdw libelf libzstd zlib libutf8proc yajl)

function(check_requirements)
    set(missing)
    if(NOT CMAKE_C_COMPILER AND "$ENV{CC}" STREQUAL "")
        find_program(ANY_C_COMPILER NAMES cc gcc clang NO_CMAKE_SYSTEM_PATH)
        if(NOT ANY_C_COMPILER)
            list(APPEND missing "a C compiler")
        endif()
    endif()

    if(NOT GPUMEMTRACE_CAPTURE_ONLY)
        find_package(PkgConfig QUIET)
        if(NOT PKG_CONFIG_FOUND)
            list(APPEND missing "pkg-config, to look for its libraries")
            set(ANALYZER_MODULES)
        endif()
        foreach(module IN LISTS ANALYZER_MODULES)
            pkg_check_modules(REQUIRED_${module} QUIET ${module})
            if(NOT REQUIRED_${module}_FOUND)
                list(APPEND missing ${module})
            endif()
        endforeach()
    endif()

    if(missing)
        list(JOIN missing ", " missing)
        # CMake leaves a line that starts with a space as it is.
        message(FATAL_ERROR
            " gpumemtrace cannot be built without: ${missing}\n"
            " Install what it needs, and try again. On Debian or Ubuntu:\n"
            "     sudo apt install gcc make pkg-config libdw-dev libsqlite3-dev libutf8proc-dev libyajl-dev"
            " libzstd-dev zlib1g-dev libunwind8\n"
            " Or without root, in an active conda environment:\n"
            "     conda install -c conda-forge gcc binutils make pkg-config elfutils liblzma-devel libsqlite"
            " libutf8proc yajl zstd zlib\n"
            " The manylinux wheel needs none of these.")
    endif()
endfunction()
check_requirements()
