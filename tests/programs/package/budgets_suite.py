"""A test's name says how it must end: test_fails_*, test_errs_*, test_xfails_*, test_skips_*, or else it passes."""

import logging
import threading
import unittest

import pytest
from gpu import MIB, Buffer

kept = []
budget = pytest.mark.gpu_memory
no_leak = budget(max_leak="0")


@pytest.fixture(scope="session")
def wide():
    return [Buffer(64 * MIB)]


@pytest.fixture(scope="module")
def late():
    return Buffer(32 * MIB)


@pytest.fixture
def own():
    return Buffer(2 * MIB)


@pytest.fixture
def tidy():
    yield kept
    kept.pop()


@budget(max_peak="3MiB", max_leak="0")
def test_at_its_limit(wide, own):
    Buffer(MIB)


@budget(max_peak=3 * MIB - 1)
def test_fails_by_a_byte(wide, own):
    Buffer(MIB)


@budget(max_peak="0", max_leak="0")
def test_asks_for_a_wide_fixture(request):
    request.getfixturevalue("late")


@budget(max_peak="1MiB")
def test_fails_in_a_thread():
    thread = threading.Thread(target=lambda: Buffer(5 * MIB))
    thread.start()
    thread.join()


@budget(max_peak="4MiB")
def test_each_gpu_by_itself():
    kept[0:0] = [Buffer(4 * MIB, 0), Buffer(4 * MIB, 1)]


@budget(max_peak="4MiB")
def test_fails_on_the_second_gpu():
    Buffer(6 * MIB, 1)


@no_leak
def test_fixture_tidies_up(tidy):
    tidy.append(Buffer(MIB))


@no_leak
def test_cycle():
    ring = [Buffer(MIB)]
    ring.append(ring)


@no_leak
def test_traceback():
    def fail(buffer):
        raise ValueError(buffer)

    with pytest.raises(ValueError) as caught:
        fail(Buffer(MIB))
    assert caught.traceback


@no_leak
def test_log():
    logging.getLogger().warning("%s", Buffer(MIB))


@no_leak
def test_fails_by_itself(own):
    assert not own


@no_leak
class TestMethods:
    def setup_method(self):
        self.buffer = Buffer(MIB)

    def test_attribute(self):
        self.other = Buffer(MIB)

    @budget(max_peak="1GiB")
    def test_fails_the_mark_of_its_class(self):
        kept.insert(0, Buffer(MIB))


@no_leak
class Cases(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.shared = Buffer(MIB)

    def setUp(self):
        self.buffer = Buffer(MIB)

    def test_case(self):
        pass

    def test_fails_as_a_case(self):
        kept.insert(0, Buffer(MIB))


@no_leak
@pytest.mark.parametrize("strict", [pytest.param(on, marks=pytest.mark.xfail(strict=on)) for on in (False, True)])
def test_xfails_for_a_known_leak(strict):
    kept.insert(0, Buffer(MIB))


@no_leak
def test_skips_itself():
    kept.insert(0, Buffer(MIB))
    pytest.skip()


@budget(max_peak="2 gigs")
def test_errs_in_a_size():
    pass


@budget(max_peek="2GiB")
def test_errs_in_a_keyword():
    pass


@budget("2GiB")
def test_errs_with_no_keyword():
    pass


@no_leak
def test_fails_though_the_wide_fixture_goes_next(wide):
    wide.append(Buffer(7 * MIB))
