add_executable(read_damaged read_damaged.c)
target_link_libraries(read_damaged PRIVATE analyzer)
