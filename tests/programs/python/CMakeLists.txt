add_library(relay MODULE relay.c)
add_executable(python_embed embed.c)
target_link_libraries(python_embed PRIVATE ${CMAKE_DL_LIBS})

# Like a JIT's code.
add_library(relay_without_tables MODULE relay.c)
target_compile_options(relay_without_tables PRIVATE -fno-asynchronous-unwind-tables -fno-unwind-tables)
