add_compile_options(-O2 -fomit-frame-pointer -fno-optimize-sibling-calls)
# Sanitizers rearrange the very frames that these programs are about.
add_compile_options(-fno-sanitize=all)

add_executable(stack_shapes shapes.c)
target_link_libraries(stack_shapes PRIVATE mock_cuda pthread ${CMAKE_DL_LIBS})

# Alike in every address, but not in the size of their one frame.
foreach(words 3 13)
    add_library(stack_plugin_${words} MODULE plugin.c)
    target_compile_definitions(stack_plugin_${words} PRIVATE WORDS=${words} NAME=in_plugin_${words})
endforeach()

add_executable(workload_gpu workload.c)
target_compile_definitions(workload_gpu PRIVATE ON_GPU)
target_link_libraries(workload_gpu PRIVATE mock_cuda pthread)
add_executable(workload_heap workload.c)
target_link_libraries(workload_heap PRIVATE pthread)
