import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=20, database=None)
settings.load_profile("seeded")

SLOW_FOLDERS = ("studies", "manuscript", "prediction", "protocols", "pipeline")


def pytest_collection_modifyitems(items):
    """Slow files first, so that no worker is left with a long one when the others are done."""
    rank = {name: place for place, name in enumerate(SLOW_FOLDERS)}
    items.sort(key=lambda item: rank.get(item.path.parent.name, len(rank)))


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("CRLMRAD_REFERENCE_DATA")
    if not folder:
        pytest.skip("CRLMRAD_REFERENCE_DATA does not name the folder of real reference data")
    return Path(folder).resolve()
