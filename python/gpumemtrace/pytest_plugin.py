"""The pytest plugin. Every pytest of an environment loads it, so what a traced run needs is imported only then."""

from __future__ import annotations

from typing import Any, Generator, TypeVar

import pytest

from . import _library

MARKER = "gpu_memory"

Hook = TypeVar("Hook")


def hookwrapper(hook: Hook) -> Hook:
    """Older releases of pluggy have no types."""
    mark: Any = pytest.hookimpl(hookwrapper=True)
    mark(hook)
    return hook


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("gpumemtrace").addoption(
        "--gpu-memory-top", type=int, default=5, metavar="N",
        help="under `gpumemtrace run`, list the N tests with the highest GPU memory peaks (default: 5)")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers", f"{MARKER}(max_peak=None, max_leak=None, allow_incomplete=False): under `gpumemtrace run`, fail "
        'the test if it holds or leaks more GPU memory than a size such as "2GiB"')
    if _library.annotate is not None:
        from ._pytest_tracing import Tracing

        config.pluginmanager.register(Tracing(config), "gpumemtrace-tracing")
    else:
        config.pluginmanager.register(_Untraced(), "gpumemtrace-untraced")


class _Untraced:
    @hookwrapper
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Generator[None, Any, None]:
        """A report's attributes reach the summary from the workers of pytest-xdist too."""
        outcome = yield
        if call.when == "call" and item.get_closest_marker(MARKER):
            outcome.get_result().gpu_memory_is_unchecked = True

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        count = sum(hasattr(report, "gpu_memory_is_unchecked")
                    for reports in terminalreporter.stats.values() for report in reports)
        if count:
            terminalreporter.write_line(
                f"gpumemtrace: the {MARKER} marks of {count} test{'s' if count > 1 else ''} were not checked, since "
                "this run is not traced; use `gpumemtrace run -- pytest`", yellow=True)
