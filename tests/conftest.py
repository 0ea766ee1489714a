import faulthandler
import sys

import pytest
from harness import QUICK, TARGET, connect
from platform_skips import reason_to_skip

MOST_SECONDS = 600  # Far above any test's time; it only ends one that hangs.


def pytest_collection_modifyitems(items):
    for test in items:
        if reason := reason_to_skip(test, TARGET, QUICK):
            test.add_marker(pytest.mark.skip(reason))


@pytest.fixture(autouse=True)
def timeout():
    """Ends the whole run with a traceback, since a signal cannot stop a loop in the extension."""
    faulthandler.dump_traceback_later(MOST_SECONDS, exit=True, file=sys.__stderr__)
    yield
    faulthandler.cancel_dump_traceback_later()


@pytest.fixture
def db():
    connection = connect()
    yield connection
    connection.close()
