# This machine's GCC with conda-forge's glibc 2.28, from the environment of ./dev that `environment` names.
if(DEFINED ENV{GPUMEMTRACE_DEPS})
    set(GPUMEMTRACE_DEPS $ENV{GPUMEMTRACE_DEPS} CACHE PATH "Where ./dev installs" FORCE)
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES GPUMEMTRACE_DEPS)
set(prefix ${GPUMEMTRACE_DEPS}/${environment})
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_SYSROOT ${prefix}/x86_64-conda-linux-gnu/sysroot)
set(CMAKE_C_COMPILER gcc)
set(CMAKE_CXX_COMPILER g++)

# GCC looks beside itself before it looks in a sysroot, and would find this machine's start files and libraries.
set(flags "-B\"${CMAKE_SYSROOT}/usr/lib64\" -L\"${CMAKE_SYSROOT}/usr/lib64\" -L\"${prefix}/lib\"")
# Unlike a run path of the new kind, the old kind also serves whatever the program preloads and opens.
string(APPEND flags " -Wl,-rpath-link,\"${CMAKE_SYSROOT}/lib64\" -Wl,--disable-new-dtags")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "${flags} -Wl,--no-undefined")
set(CMAKE_MODULE_LINKER_FLAGS_INIT "${flags}")
set(CMAKE_EXE_LINKER_FLAGS_INIT "${flags}")

set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
