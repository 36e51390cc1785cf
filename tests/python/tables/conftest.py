import pytest

from crlmrad.demo import write_demo


@pytest.fixture(scope="session")
def small_demo(tmp_path_factory):
    return write_demo(tmp_path_factory.mktemp("demo"), discovery=32, validation=6).parent
