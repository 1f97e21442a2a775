import uuid

import pymupdf
import pytest

from tests.line.local_line import LocalLine
from tocstream import extract


@pytest.fixture
def line(tmp_path):
    line = LocalLine(tmp_path / "data")
    yield line
    line.stop()
    line.bus.close()


@pytest.fixture(scope="session")
def leaves(sample_pdf):
    """Each page of the sample as a PDF of its own, which is quicker to read than a scan."""
    pages = []
    with pymupdf.open(sample_pdf) as book:
        for index in range(book.page_count):
            with pymupdf.open() as leaf:
                leaf.insert_pdf(book, from_page=index, to_page=index)
                pages.append(leaf.tobytes())
    return pages


@pytest.fixture(scope="session")
def sample_record(sample_pdf):
    return extract(sample_pdf)


@pytest.fixture
def prefix():
    return f"{uuid.uuid4().hex[:8]}-"
