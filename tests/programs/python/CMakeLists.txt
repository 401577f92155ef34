add_library(relay MODULE relay.c)
add_executable(python_embed embed.c)
target_link_libraries(python_embed PRIVATE ${CMAKE_DL_LIBS})
