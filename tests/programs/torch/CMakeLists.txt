# A stand-in for libc10, for the builds of PyTorch that the tests cannot install: ROCm's and XPU's.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs/torch)
add_library(c10 SHARED c10.c)

add_library(torch_listener MODULE listener.c)
target_link_libraries(torch_listener PRIVATE ${CMAKE_DL_LIBS})
add_executable(torch_refuse_reads refuse_reads.c)
