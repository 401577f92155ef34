# All but the fallbacks of mock/files.h, and those loaded on demand.
string(REGEX REPLACE ";mock_lib(npp|nvshmem|nvToolsExt)[^;]*" "" preloaded "${stand_ins}")
# CUDA 11's come last, as mock/files.h has it.
set(cuda_11 mock_cudart_11 mock_libcublas.so.11 mock_libcublasLt.so.11 mock_libcudnn.so.8 mock_libcufft.so.10
    mock_libcusparse.so.11 mock_libnvrtc.so.11.2)
list(REMOVE_ITEM preloaded ${cuda_11})

# Compiled apart, since the runtimes pass on definitions that contradict each other.
add_library(mock_loader_code OBJECT advice.c checkpoints.c dlopen.S redirect.c restart.c)
set_target_properties(mock_loader_code PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)

add_library(mock_loader SHARED $<TARGET_OBJECTS:mock_loader_code>)
target_link_libraries(mock_loader PRIVATE mock_machine mock_cuda mock_cudart_12 mock_cudart_13 ${preloaded}
                      ${cuda_11} $<TARGET_NAME_IF_EXISTS:mock_hsa>)
# An RPATH, unlike a RUNPATH, comes before an LD_LIBRARY_PATH that leads to the vendor's libraries.
target_link_options(mock_loader PRIVATE LINKER:--no-as-needed LINKER:--disable-new-dtags LINKER:-z,nodelete)
set_target_properties(mock_loader PROPERTIES OUTPUT_NAME gpumemtrace-mock INSTALL_RPATH $ORIGIN
                      BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(mock_loader mock_libraries)
install(TARGETS mock_loader LIBRARY DESTINATION ${MOCK_INSTALL_DIR})
