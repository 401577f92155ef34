"""The pytest plugin for a build for another system: it leaves out, by name, the tests that cannot run there."""

import re

from harness import PORT

# For each reason, regular expressions that are searched for in FILE::TEST[PARAMETERS].
EVERYWHERE = {
    "real HIP is built for this machine": [
        r"test_rocm\.py::(?!.*(direct_hsa|table_of_hsa))",
        r"test_rocm_entry_points\.py::(?!test_hsa_mappings|test_hip_7|test_only_an_unknown)",
        r"test_device_times\.py::.*(6\.3|system)",
    ],
    "so are NVIDIA's libraries and what nvcc builds": [
        "kernel_shared",
        "test_static_runtime",
        "test_every_row_of_the_table_is_called",
        r"test_cuda_entry_points\.py::.*real_(driver|runtime)",
    ],
    "so are Python and Kokkos": [
        "python|pycuda|test_cuda_core|test_import_torch|from_the_future",
        r"test_tensors\.py::test_(host_tensors|results_and_profiler|a_rocm_builds)",
        "test_kokkos_",
    ],
    "the test compiles a program for this machine": ["test_sanitized_programs", "test_the_header_needs_no_linking"],
}
LEFT_OUT = {
    "glibc-2.28": {
        "this libc lacks the function": [r"-(_Fork|execveat)\]"],
        "a limit that docs/safety.md names": ["test_fork_while_another_thread_holds_the_loaders_lock"],
    },
    "aarch64": {
        "there is no stack cache to verify": ["test_verify_mode", "test_more_stacks_than_the_cache_holds"],
        "the test traces this machine's shell": [
            "test_a_real_disk_that_fills_up",
            "test_the_children_of_bash",
            "test_processes_without_events",
            "test_a_loaded_library_without_events",
            "test_an_inherited_setting|test_a_tool_set_further_down",
        ],
    },
}


def pytest_collection_modifyitems(config, items):
    patterns = [pattern for row in {**EVERYWHERE, **LEFT_OUT[PORT]}.values() for pattern in row]
    left_out = [item for item in items if any(re.search(pattern, item.nodeid) for pattern in patterns)]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]
