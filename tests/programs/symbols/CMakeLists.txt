add_executable(resolve resolve.c)
target_link_libraries(resolve PRIVATE analyzer)
