"""What the pytest plugin does in a traced run: it tells the command where each test begins and ends."""

from __future__ import annotations

import contextlib
import gc
import heapq
import math
from time import sleep
from typing import Any, Generator, Iterator

import pytest
from _pytest import logging as pytest_logging
from _pytest.runner import runtestprotocol

from . import _regions
from ._follower import Follower
from ._library import TraceError
from .pytest_plugin import MARKER, hookwrapper

_SIZES = "max_peak", "max_leak"
_KEYWORDS = *_SIZES, "allow_incomplete"
_STRICT_XPASS = "[XPASS(strict)]"
_EXAMPLE = '@pytest.mark.gpu_memory(max_peak="2GiB", max_leak="0")'

# Before it is a leak, garbage is collected. A framework's own threads then get a moment to let go, as JAX's need.
_PAUSES_BEFORE_LEAK = 0, 0.05, 0.25

Wrapper = Generator[None, Any, None]


def _budgets_of(item: pytest.Item) -> dict[str, Any]:
    """For each keyword, the mark that is closest to the test counts. Raises ValueError."""
    budgets: dict[str, Any] = {}
    for mark in item.iter_markers(MARKER):
        unknown = [keyword for keyword in mark.kwargs if keyword not in _KEYWORDS]
        if unknown:
            raise ValueError(f"'{unknown[0]}' is not a keyword; there are {', '.join(_KEYWORDS)}")
        if mark.args or not mark.kwargs:
            raise ValueError(f"give each budget with its keyword, as in {_EXAMPLE}")
        budgets = {**mark.kwargs, **budgets}
    return budgets


def _size_field(size: object) -> str:
    if isinstance(size, float) and math.isfinite(size):  # As 2e9 and 1.1 * 2**30 are.
        size = math.floor(size)
    return "" if size is None else "=" + str(size).encode("unicode_escape").decode()[:100]


def _is_strict_xpass(report: Any) -> bool:
    return isinstance(report.longrepr, str) and report.longrepr.startswith(_STRICT_XPASS)


class _Test:
    """From the first of its set-up to the teardown of its own fixtures."""

    def __init__(self, item: Any) -> None:
        self.item = item
        self.budgets: dict[str, Any] = {}
        self.verdict: dict[str, Any] | None = None
        self.trouble: str | None = None  # Why there can be no verdict.
        self.is_open = True
        self.has_finalizer = False
        self.own_fixtures: list[str] = []
        self.attributes: dict[str, Any] = {}  # Those of a test method's `self`, and the names that it began with.
        self.first_attributes: set[str] = set()
        self.call: Any = None  # The report of that phase.
        self.call_is_logged = False

    def note_instance(self) -> None:
        """Before pytest 8, `instance` is not the one on which a unittest case runs."""
        instance = getattr(self.item, "_testcase", None) or getattr(self.item, "instance", None)
        self.attributes = getattr(instance, "__dict__", {})
        self.first_attributes = set(self.attributes)

    def has_passed(self) -> bool:
        return self.call is not None and (self.call.passed or _is_strict_xpass(self.call))

    def drop_pytests_references(self) -> None:
        """pytest keeps these beyond the test's teardown, some for the whole session."""
        for name in self.own_fixtures:
            if name in (getattr(self.item, "funcargs", None) or ()):
                self.item.funcargs[name] = None
        for name in set(self.attributes) - self.first_attributes:
            del self.attributes[name]
        key = getattr(pytest_logging, "caplog_records_key", None)
        for records in getattr(self.item, "stash", {}).get(key, {}).values():
            for record in records:  # They are formatted already.
                record.msg, record.args, record.exc_info = getattr(record, "message", ""), None, None

    def failure(self) -> str:
        if all(self.budgets.get(keyword) is None for keyword in _SIZES):
            return ""
        if self.verdict is None:
            return f"The test's GPU memory cannot be judged: {self.trouble}"
        excess: str = (self.verdict["over_peak"] or "") + (self.verdict["over_leak"] or "")
        if not excess and self.verdict["lower_bound"] and not self.budgets.get("allow_incomplete"):
            return (f"The test's GPU memory cannot be judged: {self.verdict['lower_bound']}.\n"
                    f"Its peak is at least {self.verdict['peak_text']}. "
                    "To judge what was recorded, add allow_incomplete=True to the mark.")
        return excess.rstrip()


class Tracing:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._follower = Follower()
        self._test: _Test | None = None
        self._wider_fixtures: list[str] = []  # Those that are being set up.
        self._peaks: dict[str, tuple[int, str]] = {}

    def _ask(self, test: _Test, word: str, *fields: str) -> dict[str, Any] | None:
        if test.trouble is None:
            try:
                return self._follower.ask(word, *fields)
            except TraceError as error:
                test.trouble = str(error)
        return None

    def _begin(self, test: _Test) -> None:
        test.budgets = _budgets_of(test.item)
        if test.budgets:
            gc.collect(1)  # Restarts the collector's counts, so that earlier tests do not decide when it runs.
        sizes = [_size_field(test.budgets.get(keyword)) for keyword in _SIZES]
        answer = self._ask(test, "begin", *sizes)
        if answer is None:  # What went wrong came before this test, and a new reader may get past it.
            test.trouble = None
            answer = self._ask(test, "begin", *sizes)
        if answer and answer["error"]:
            raise ValueError(answer["error"])

    def _end(self, test: _Test) -> None:
        if not test.is_open:
            return
        test.is_open = False
        _regions.set_base(None)
        test.verdict = self._ask(test, "judge")
        # A full collection costs as much as the suite is large, so only a test that seems to leak gets one.
        for pause in _PAUSES_BEFORE_LEAK:
            if not (test.verdict and test.verdict["over_leak"] and test.has_passed()):
                break
            test.drop_pytests_references()
            sleep(pause)
            gc.collect()
            test.verdict = self._ask(test, "judge")

    def _end_after_own_fixtures(self, test: _Test) -> None:
        """Finalizers run last first, and all of a test's before those of wider fixtures."""
        if not test.has_finalizer:
            test.has_finalizer = True
            test.note_instance()
            test.item.addfinalizer(lambda: self._end(test))

    @contextlib.contextmanager
    def _outside(self, test: _Test, fixture: str) -> Iterator[None]:
        self._wider_fixtures.append(f"fixture {fixture}")
        _regions.set_base(self._wider_fixtures[-1])
        self._ask(test, "pause")
        try:
            yield
        finally:
            self._wider_fixtures.pop()
            _regions.set_base(self._wider_fixtures[-1] if self._wider_fixtures else test.item.nodeid)
            if not self._wider_fixtures:
                self._ask(test, "resume")

    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
        """A leak shows only after the teardown, so the reports of a marked test wait for that."""
        reruns = self._config.pluginmanager.hasplugin("rerunfailures") and (
            item.get_closest_marker("flaky") or self._config.getoption("reruns", None))
        if reruns or not item.get_closest_marker(MARKER):  # That plugin holds them back itself.
            return None
        item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
        for report in runtestprotocol(item, log=False, nextitem=nextitem):
            item.ihook.pytest_runtest_logreport(report=report)
        item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
        return True

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        """Runs after the check for skips, and before pytest's own sets the fixtures up."""
        test = self._test = _Test(item)
        _regions.set_base(item.nodeid)
        try:
            self._begin(test)
        except ValueError as error:
            test.trouble = str(error)
            raise pytest.fail.Exception(f"{MARKER}: {error}", pytrace=False) from None

    @hookwrapper
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Wrapper:
        test = self._test
        if test is None or not test.is_open:
            yield
        elif request.scope == "function":
            self._end_after_own_fixtures(test)
            test.own_fixtures.append(fixturedef.argname)
            yield
        else:
            with self._outside(test, fixturedef.argname):
                yield

    @hookwrapper
    def pytest_runtest_call(self) -> Wrapper:
        if self._test is not None:
            self._end_after_own_fixtures(self._test)
        yield

    @hookwrapper
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Wrapper:
        report = (yield).get_result()
        test = self._test
        if test is None or test.item is not item:
            return
        if call.when == "call":
            test.call = report
        elif call.when == "teardown":
            self._end(test)
            self._test = None
            if test.verdict and test.verdict["peak"]:
                bound = "at least " if test.verdict["lower_bound"] else ""
                report.gpu_memory_peak = [test.verdict["peak"], bound + test.verdict["peak_text"]]
            if test.has_passed() and test.failure():
                self._fail(test, report)

    def _fail(self, test: _Test, teardown: Any) -> None:
        # Where another plugin runs the test and has reported its call, only the teardown is left to fail.
        report = teardown if test.call_is_logged else test.call
        if _is_strict_xpass(report):
            report.wasxfail = report.longrepr[len(_STRICT_XPASS):].strip()
        elif report.failed:
            return
        try:
            pytest.fail(test.failure(), pytrace=False)
        except pytest.fail.Exception:
            report.longrepr = test.item.repr_failure(pytest.ExceptionInfo.from_current())
        report.outcome = "skipped" if hasattr(report, "wasxfail") else "failed"

    def pytest_runtest_logreport(self, report: Any) -> None:
        """Under pytest-xdist, the controller gets the workers' reports here, with their attributes."""
        if self._test is not None and report is self._test.call:
            self._test.call_is_logged = True
        if hasattr(report, "gpu_memory_peak"):
            self._peaks[report.nodeid] = tuple(report.gpu_memory_peak)  # type: ignore[assignment]

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        highest = heapq.nsmallest(self._config.getoption("gpu_memory_top"), self._peaks,
                                  key=lambda test: (-self._peaks[test][0], test))
        if highest:
            terminalreporter.write_sep("=", "highest GPU memory peaks")
        for test in highest:
            terminalreporter.write_line(f"{self._peaks[test][1]:>10}  {test}")
        if not self._peaks and terminalreporter.stats.get("passed"):  # As when the suite fell back to the CPU.
            terminalreporter.write_line("gpumemtrace: no test allocated GPU memory", yellow=True)

    def pytest_unconfigure(self) -> None:
        self._follower.close()
