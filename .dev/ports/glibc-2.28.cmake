# The programs name the sysroot's loader and its libc, and so run on them.
set(environment glibc-2.28)
include(${CMAKE_CURRENT_LIST_DIR}/sysroot.cmake)
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -Wl,-rpath,\"${CMAKE_SYSROOT}/lib64\"")
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -Wl,--dynamic-linker,\"${CMAKE_SYSROOT}/lib64/ld-linux-x86-64.so.2\"")
