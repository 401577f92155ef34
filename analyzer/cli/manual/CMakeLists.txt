install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME gpumemtrace)
foreach(folder site-functions vendor-completions) # Under /usr, Debian's zsh looks only in the second.
    install(FILES completion.zsh DESTINATION share/zsh/${folder} RENAME _gpumemtrace)
endforeach()

# Writing the page runs the command.
if(NOT CMAKE_CROSSCOMPILING AND NOT GPUMEMTRACE_SANITIZE AND NOT GPUMEMTRACE_FUZZ)
    set(page ${CMAKE_CURRENT_BINARY_DIR}/gpumemtrace.1)
    add_custom_command(OUTPUT ${page} DEPENDS gpumemtrace man_page.cmake gpumemtrace.1.in VERBATIM
                       COMMAND ${CMAKE_COMMAND} -DTOOL=$<TARGET_FILE:gpumemtrace> -DPAGE=${page}
                               -DVERSION=${PROJECT_VERSION} -P ${CMAKE_CURRENT_SOURCE_DIR}/man_page.cmake)
    add_custom_target(man_page ALL DEPENDS ${page})
    install(FILES ${page} DESTINATION share/man/man1)
endif()
