import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Tests neither read nor fill the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CHAVF_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_root():
    """Gives the folder of a real corpus, or skips the test."""

    def find(name):
        data = os.environ.get("CHAVF_DATA")
        if not data or not (Path(data) / name).is_dir():
            pytest.skip(f"needs real recordings in $CHAVF_DATA/{name}")
        return Path(data) / name

    return find
