/*
 * Real Kokkos. It has no device space here, so the program announces a block of the GPU as that space would.
 */
#include <Kokkos_Core.hpp>
#include <cstdio>

#include "hold.h"

int main(int argc, char **argv)
{
    Kokkos::ScopeGuard guard(argc, argv);
    Kokkos::Profiling::pushRegion("setup");
    Kokkos::View<double *> mesh("mesh", 1 << 20);
    Kokkos::Profiling::pushRegion("solve");
    Kokkos::View<float *> residual("residual", 1 << 20);
    std::printf("%p %p\n", static_cast<void *>(mesh.data()), static_cast<void *>(residual.data()));
    if (argc > 1) {
        char *block = hold(4096);
        Kokkos::Tools::allocateData(Kokkos::Tools::make_space_handle("Cuda"), "on device", block, 4096 - 128);
        Kokkos::Profiling::markEvent("announced");
    }
    Kokkos::Profiling::popRegion();
    Kokkos::Profiling::popRegion();
}
