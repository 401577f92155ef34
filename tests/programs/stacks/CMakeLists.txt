add_compile_options(-O2 -fomit-frame-pointer -fno-optimize-sibling-calls)
# Sanitizers rearrange the very frames that these programs are about.
add_compile_options(-fno-sanitize=all)

add_executable(stack_shapes shapes.c)
target_link_libraries(stack_shapes PRIVATE mock_cuda pthread ${CMAKE_DL_LIBS})

add_executable(stack_guarded_fibers guarded_fibers.c)
target_link_libraries(stack_guarded_fibers PRIVATE mock_cuda)

# Alike in every address, but not in the size of their one frame.
foreach(words 3 13)
    add_library(stack_plugin_${words} MODULE plugin.c)
    target_compile_definitions(stack_plugin_${words} PRIVATE WORDS=${words} NAME=in_plugin_${words})
endforeach()

foreach(kind gpu heap)
    add_executable(workload_${kind} workload.c)
    add_library(workload_${kind}_library MODULE workload.c)
    foreach(target workload_${kind} workload_${kind}_library)
        target_link_libraries(${target} PRIVATE pthread $<$<STREQUAL:${kind},gpu>:mock_cuda>)
        target_compile_definitions(${target} PRIVATE $<$<STREQUAL:${kind},gpu>:ON_GPU>)
    endforeach()
endforeach()
