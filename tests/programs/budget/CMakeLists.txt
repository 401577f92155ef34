# The same source as it would be in another checkout, after an edit that moved every line.
file(READ server.c source)
string(REPLACE "\n{\n" "\n{\n\n\n\n" source "${source}")
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/moved/server.c CONTENT "${source}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS server.c)

add_executable(budget_server server.c)
add_executable(budget_server_moved ${CMAKE_CURRENT_BINARY_DIR}/moved/server.c)
foreach(target budget_server budget_server_moved)
    target_link_libraries(${target} PRIVATE mock_cudart_12)
    target_compile_options(${target} PRIVATE -fno-optimize-sibling-calls)
endforeach()
