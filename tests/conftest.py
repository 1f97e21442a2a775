import pytest
from hypothesis import settings

from samples.book import write_pdf
from samples.scans import write_scans
from tests.support import TOCSTREAM, Kafka, Service

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def sample_pdf(tmp_path_factory):
    path = tmp_path_factory.mktemp("sample") / "sample.pdf"
    write_pdf(path)
    return path


@pytest.fixture(scope="session")
def sample_scans(tmp_path_factory):
    """A folder with the scans of a short book."""
    folder = tmp_path_factory.mktemp("scans")
    write_pdf(folder / "short.pdf", chapters=2)
    write_scans(folder / "short.pdf", folder / "short")
    return folder / "short"


@pytest.fixture(scope="session")
def kafka(tmp_path_factory):
    broker = Kafka(tmp_path_factory.mktemp("broker"))
    yield broker
    broker.kill()


@pytest.fixture
def start(tmp_path):
    """Starts tocstream commands in the background, and ends them with the test."""
    services = []

    def start(*arguments, **environment):
        log = tmp_path / f"{arguments[0]}-{len(services)}.log"
        services.append(Service([*TOCSTREAM, *arguments], log, **environment))
        return services[-1]

    yield start
    for service in services:
        service.kill()
        print(service.log.name, service.log.read_text()[-4000:])
