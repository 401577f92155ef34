"""The pytest plugin for a sanitized build: a report from any process fails the test that started it.

Reports go to files, because a test may ignore a child's status and its stderr.
"""

import pytest
from harness import TOOL

ASAN_OPTIONS = [
    "detect_leaks=0",
    "allocator_may_return_null=1",
    "verify_asan_link_order=0",  # Tests give the analyzer itself libraries to preload.
    "use_sigaltstack=0",  # HIP's compiler sets its own, which ASan would try to unmap.
    "detect_stack_use_after_return=0",  # It moves variables off the stack, whose order the library relies on.
]


def take_reports(folder):
    """Remove the reports in `folder`, and return their text."""
    reports = ""
    for path in sorted(folder.glob("report.*")):
        text = path.read_text(errors="replace")
        path.unlink()
        # The runtime also logs warnings, such as that a killed process had no time for its leak check.
        if "ERROR: " in text or "SUMMARY: " in text or "CHECK failed" in text:
            reports += text
    return reports


def fail_on_reports(folder):
    if reports := take_reports(folder):
        pytest.fail(f"a sanitizer reported:\n{reports[:8000]}", pytrace=False)


@pytest.fixture(scope="session", autouse=True)
def report_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sanitizers")
    # %b is the program's name: only our own are checked for leaks.
    for name in (TOOL.name, "read_damaged", "resolve"):
        (folder / f"{name}.options").write_text("detect_leaks=1")
    (folder / "leaks").write_text("leak:libfontconfig.so\n")  # It keeps its settings where no pointer shows.
    log = f'log_path="{folder}/report"'
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ASAN_OPTIONS", ":".join([log, *ASAN_OPTIONS, f'include_if_exists="{folder}/%b.options"']))
        patch.setenv("LSAN_OPTIONS", f'suppressions="{folder}/leaks":print_suppressions=0')
        # GCC's UBSan prints its details to stderr whatever the path, and logs only this summary.
        patch.setenv("UBSAN_OPTIONS", f"{log}:print_summary=1:report_error_type=1:print_stacktrace=1")
        yield folder
    fail_on_reports(folder)


@pytest.fixture(autouse=True)
def no_reports(report_folder):
    yield
    fail_on_reports(report_folder)
