"""The stages that a running line has beyond those of `extract`, to watch and improve its models."""

from tocstream.pipeline.learn import Learner
from tocstream.pipeline.monitor import Monitor
from tocstream.pipeline.stage import Stage
from tocstream.pipeline.store import Store
from tocstream.schemas.settings import Settings


def learning_stages(store: Store, settings: Settings) -> list[Stage]:
    return [Monitor(store), Learner(store)] if settings.learn else [Monitor(store)]
