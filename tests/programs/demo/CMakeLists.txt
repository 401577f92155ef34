add_executable(demo train.c)
target_link_libraries(demo PRIVATE mock_cudart_12)
# A tail call would drop its caller from the stacks that the demo is there to show.
target_compile_options(demo PRIVATE -fno-optimize-sibling-calls)
