"""What the dashboard shows of the models, read from the store."""

from msgspec import Struct
from msgspec.structs import asdict

from tocstream.models.drift.series import Point, Series
from tocstream.models.drift.signals import SIGNALS, Unit
from tocstream.models.page_kind.tree import Node
from tocstream.pipeline.learn import Tally, accuracy
from tocstream.pipeline.monitor import drift_signals
from tocstream.pipeline.store import Store
from tocstream.pipeline.trees import Trees, TreeVersion
from tocstream.schemas.record import Round
from tocstream.web.overview import Overview


class SignalView(Struct):
    title: str
    unit: Unit
    is_alarmed: bool
    points: list[dict[str, object]]


class ModelsView(Struct, kw_only=True):
    serving: int
    versions: list[TreeVersion]
    nodes: list[Node]
    accuracy: list[dict[str, object]]
    stations: list[tuple[str, int]]
    """Each with its number of alarms."""
    station: str | None
    signals: list[SignalView]
    curves: list[tuple[str, list[Round]]]


class Models:
    def __init__(self, store: Store, overview: Overview) -> None:
        self._store, self._overview = store, overview
        self._trees = Trees(store)

    def view(self, station: str | None) -> ModelsView:
        """With the signals of one station: the one named, or else that with the most alarms."""
        serving, signals = self._trees.serving(), drift_signals(self._store)
        alarms = {name: sum(bool(each.alarm) for each in signals[name]) for name in sorted(signals)}
        if station not in signals:
            station = max(alarms, key=alarms.__getitem__, default=None)
        shown = {each.signal: each for each in ([] if station is None else signals[station])}
        return ModelsView(
            serving=serving,
            versions=self._trees.versions(),
            nodes=self._trees.tree(serving).nodes,
            accuracy=_named(accuracy(self._store)),
            stations=list(alarms.items()),
            station=station,
            signals=[_signal(shown[name]) for name in SIGNALS if name in shown],
            curves=list(self._overview.curves().items()),
        )


def _signal(series: Series) -> SignalView:
    return SignalView(series.title, series.unit, bool(series.alarm), _named(series.points))


def _named(rows: list[Point] | list[Tally]) -> list[dict[str, object]]:
    """These are stored as arrays, but the browser reads them by name."""
    return [asdict(row) for row in rows]
