"""The GPU suite's --mock option, its choice of hardware, and its closing table."""

import re
import sys
from collections import Counter
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "e2e"))
pytest.register_assert_rewrite("expectations", "harness")


def pytest_addoption(parser):
    parser.addoption("--mock", action="store_true", help="rehearse on the mock GPU")
    parser.addoption("--python", default="python3", help="the interpreter that has PyTorch, CuPy, JAX or Numba")


def pytest_sessionstart(session):
    from rig import vendors_present

    if not session.config.getoption("--mock") and not vendors_present():
        pytest.exit("this host has no NVIDIA or AMD GPU; ./dev gpu-test --mock rehearses the suite", returncode=2)


@pytest.fixture(scope="session")
def workshop(tmp_path_factory):
    """Where compiled programs are kept, so that each is built once."""
    return tmp_path_factory.mktemp("programs")


@pytest.fixture
def rig(request, workshop, tmp_path, record_property):
    """The test's `toolchain` parameter, on this host's GPU or on the mock."""
    from rig import Rig

    toolchain = request.getfixturevalue("toolchain")
    rig = Rig(toolchain, request.config.getoption("--mock"), workshop, tmp_path)
    yield rig
    record_property("devices", sorted(rig.devices))


def pytest_sessionfinish(session):
    """A run in which every case was skipped has shown nothing."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.exitstatus == 0 and not reporter.stats.get("passed") and not session.config.option.collectonly:
        session.exitstatus = 1


def pytest_terminal_summary(terminalreporter):
    """One row a check and one column a toolchain, then why each skipped column or cell was skipped."""
    rows, reasons, devices, figures = {}, Counter(), set(), set()
    for outcome in ("", "passed", "skipped", "failed", "error"):
        for report in terminalreporter.stats.get(outcome, []):
            match = re.search(r"::test_(\w+)\[([^-\]]+)-?(.*)\]", report.nodeid)
            properties = dict(getattr(report, "user_properties", []))
            devices.update(properties.get("devices", []))
            figures.update([properties["figure"]] if "figure" in properties else [])
            if not outcome or not match:
                continue
            test, toolchain, case = match.groups()
            label = f"{test.replace('_', ' ')} {case.replace('-', ' ')}".strip()
            rows.setdefault(label, {})[toolchain] = {"passed": "ok", "skipped": "skipped"}.get(outcome, "FAILED")
            if outcome == "skipped":
                reasons[f"{toolchain}: {report.longrepr[2].replace('Skipped: ', '')}"] += 1
    if not rows:
        return

    write = terminalreporter.write_line
    columns = sorted({toolchain for cells in rows.values() for toolchain in cells})
    width = max(map(len, rows))
    write(f"\nRan on: {', '.join(sorted(devices)) or 'no device'}\n")
    write(" " * width + "".join(f"{column:>13}" for column in columns))
    for label, cells in sorted(rows.items()):
        write(label.ljust(width) + "".join(f"{cells.get(column, '-'):>13}" for column in columns))
    write("")
    for figure in sorted(figures):
        write(figure)
    for reason, count in reasons.items():
        write(f"skipped {count} for {reason}")
