import numpy as np  # noqa: F401  (its BLAS must be loaded before it can be limited)
import pytest
from threadpoolctl import threadpool_limits


@pytest.fixture(autouse=True)
def one_thread():
    """As in the product's child processes. On small matrices more threads only wait."""
    with threadpool_limits(1):
        yield
