# conftest.py
import pytest

import pgmuid


@pytest.fixture(autouse=True)
def ids_follow_the_clock():
    pgmuid.reset()
