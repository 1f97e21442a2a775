import pytest

from tocstream.pipeline.store import Store


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path / "store"), durable=False)
