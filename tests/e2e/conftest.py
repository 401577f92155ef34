"""Settings and fixtures for every end-to-end test."""

import os

import pytest

pytest.register_assert_rewrite("expectations", "harm", "harness", "manual")

try:
    from hypothesis import settings
except ImportError:
    pass  # Only the property tests need it, and they say so themselves.
else:
    settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
    settings.load_profile("seeded")


@pytest.fixture(params=["run", "preload"])
def how(request):
    """Both ways to trace a program, for harness.trace(how=...)."""
    return request.param


@pytest.fixture
def in_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_configure(config):
    if "GPUMEMTRACE_ASAN_RUNTIME" in os.environ:
        config.pluginmanager.import_plugin("sanitizers")
    if "GPUMEMTRACE_PORT" in os.environ:
        config.pluginmanager.import_plugin("ports")


def pytest_deselected(items):
    if items:
        items[0].session.some_run_elsewhere = True


def pytest_sessionfinish(session, exitstatus):
    """All of a file's tests may be marked plain_library."""
    if exitstatus == pytest.ExitCode.NO_TESTS_COLLECTED and hasattr(session, "some_run_elsewhere"):
        session.exitstatus = pytest.ExitCode.OK
