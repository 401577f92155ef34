# For the wheel. The programs run on any glibc from 2.28 on, and take their other libraries along.
set(environment wheel-libraries)
include(${CMAKE_CURRENT_LIST_DIR}/sysroot.cmake)
set(CMAKE_FIND_ROOT_PATH ${prefix})
set(GPUMEMTRACE_VENDOR ${prefix} CACHE PATH "")
string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -Wl,-rpath-link,\"${prefix}/lib\"")
