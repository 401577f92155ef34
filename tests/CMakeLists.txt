# The demo is part of the product. A toolkit that the tests do not know must not break its build.
add_subdirectory(programs)
if(NOT GPUMEMTRACE_TESTS)
    return()
endif()

add_subdirectory(abi)
if(NOT GPUMEMTRACE_CAPTURE_ONLY)
    add_subdirectory(ring)
    add_subdirectory(unit)
    add_subdirectory(fuzz)
endif()

# Each pytest file is one test, so that CTest runs them side by side. The distribution's Python comes first,
# because that is the one that has its pytest.
find_program(TEST_PYTHON python3 HINTS /usr/bin)
function(add_pytest name tree)
    add_test(NAME ${name}
             COMMAND ${TEST_PYTHON} -m pytest -q ${ARGN} --junitxml=${PROJECT_BINARY_DIR}/results/${name}.xml)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "GPUMEMTRACE_BUILD=${tree};${sanitizer_settings}")
endfunction()

if(GPUMEMTRACE_SANITIZE)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
                    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
    get_filename_component(runtime ${runtime} REALPATH)
    set(sanitizer_settings GPUMEMTRACE_PLAIN_BUILD=${GPUMEMTRACE_SANITIZE} GPUMEMTRACE_ASAN_RUNTIME=${runtime})
    set(selection -m "not plain_library")

    # The tests with that marker get a tree with this build's analyzer and the plain build's libraries.
    set(mixed ${PROJECT_BINARY_DIR}/plain-library)
    file(MAKE_DIRECTORY ${mixed}/bin)
    add_custom_command(OUTPUT ${mixed}/bin/gpumemtrace DEPENDS gpumemtrace
                       COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:gpumemtrace> ${mixed}/bin)
    add_custom_target(plain_library_tree ALL DEPENDS ${mixed}/bin/gpumemtrace)
    file(CREATE_LINK ${GPUMEMTRACE_SANITIZE}/lib ${mixed}/lib SYMBOLIC)
endif()

file(GLOB_RECURSE end_to_end_tests CONFIGURE_DEPENDS e2e/test_*.py)
if(GPUMEMTRACE_CAPTURE_ONLY)
    set(capture "harm_.*|(cuda|rocm)(_entry_points)?|cuda_mock|device_times|library|phases|stacks")
    list(FILTER end_to_end_tests INCLUDE REGEX "/test_(${capture})\\.py$")
endif()
if(GPUMEMTRACE_SANITIZE) # It makes builds of its own, and uses none of this one.
    list(FILTER end_to_end_tests EXCLUDE REGEX "/test_wheel\\.py$")
endif()
foreach(file IN LISTS end_to_end_tests)
    get_filename_component(name ${file} NAME_WE)
    string(REGEX REPLACE "^test_" "e2e_" name ${name})
    add_pytest(${name} ${PROJECT_BINARY_DIR} ${file} ${selection})
    if(GPUMEMTRACE_SANITIZE)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
        file(STRINGS ${file} marks REGEX plain_library LIMIT_COUNT 1)
        if(NOT marks STREQUAL "")
            add_pytest(${name}_plain_library ${mixed} ${file} -m plain_library)
        endif()
    endif()
endforeach()
