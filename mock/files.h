/* The files of the mock's folder. */
#pragma once

/** Preloading this one brings in the rest. */
#define MOCK_LOADER "libgpumemtrace-mock.so"

/** A build leaves HSA's out if it lacks the headers. */
#define MOCK_RUNTIMES "libcuda.so.1", "libcudart.so.12", "libcudart.so.13", "libhsa-runtime64.so.1"

/** The releases of a library are in order, oldest first. */
#define MOCK_STAND_INS                                                                                      \
    "libcublas.so.12", "libcublas.so.13", "libcublasLt.so.12", "libcublasLt.so.13", "libcudnn.so.9",        \
        "libcudss.so.0", "libcufft.so.11", "libcufft.so.12", "libcufile.so.0", "libcupti.so.12",            \
        "libcupti.so.13", "libcurand.so.10", "libcusolver.so.11", "libcusolver.so.12", "libcusparse.so.12", \
        "libcusparseLt.so.0", "libmagma.so", "libnccl.so.2", "libnvJitLink.so.12", "libnvJitLink.so.13",    \
        "libnvidia-ml.so.1", "libnvjpeg.so.12", "libnvjpeg.so.13", "libnvrtc.so.12", "libnvrtc.so.13"

/** CUDA 11's. They are loaded last, so that a lookup with no version finds a current release. */
#define MOCK_CUDA_11                                                                                \
    "libcudart.so.11.0", "libcublas.so.11", "libcublasLt.so.11", "libcudnn.so.8", "libcufft.so.10", \
        "libcusparse.so.11", "libnvrtc.so.11.2"

/** Stand-ins that are loaded only when a program asks: few do, and they would slow the start of every
 * process. */
#define MOCK_ON_DEMAND MOCK_NPP("12"), MOCK_NPP("13")
#define MOCK_NPP(major)                                                                          \
    "libnppc.so." major, "libnppial.so." major, "libnppicc.so." major, "libnppidei.so." major,   \
        "libnppif.so." major, "libnppig.so." major, "libnppim.so." major, "libnppist.so." major, \
        "libnppisu.so." major, "libnppitc.so." major, "libnpps.so." major

/** Found through LD_LIBRARY_PATH, and never preloaded: NVIDIA's own do no harm, and can do more. */
#define MOCK_FALLBACKS "libnvToolsExt.so.1", "libnvshmem_host.so.3"

/** What to tell a user after the dynamic loader has named a file, or a symbol, that is not among them. */
#define MOCK_LACKS_LIBRARY                                                                                 \
    "there is no stand-in for that library; use a build for CUDA 12 or 13 that does without it, or trace " \
    "on a real GPU"
#define MOCK_LACKS_FUNCTION \
    "the stand-ins do not know that function; use a newer gpumemtrace, or trace on a real GPU"
