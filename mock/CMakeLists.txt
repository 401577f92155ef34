# The mock GPU is installed with the product, in a folder that only `run --mock-gpu` puts on the library path.
set(MOCK_INSTALL_DIR lib/gpumemtrace/mock)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${MOCK_INSTALL_DIR})

add_library(mock_machine STATIC caches.c costs.c machine.c pages.c refusal.c shares.c)
set_target_properties(mock_machine PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_link_libraries(mock_machine PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_subdirectory(cuda)
add_subdirectory(hsa)
add_subdirectory(libraries)
add_subdirectory(loader)
