"""One signal at one station: its recent values, what is usual, and its alarm.

Raw values jump with every book, so no detector is fed those. Each becomes a score from 0 (as
usual) to 1 (clearly worse), and River's Page-Hinkley test watches the scores.
"""

from itertools import takewhile
from statistics import fmean, median

from msgspec import Struct

from tocstream.models.drift.signals import SIGNALS, Signal, Unit

KEPT_POINTS = 300
KEPT_BOOKS = 12
BASELINE_VALUES = (6, 40)
"""The fewest and the most first values from which the usual one is taken."""
SPREADS = 4
"""The tolerance is at least this many median deviations of the baseline."""
SLACK = 0.5
TESTED_POINTS = 40
QUIET_PAST_POINTS = 200
"""The test learns its mean from the scores, so it is first shown this many that are usual."""
CALM_POINTS: dict[Unit, int] = {"page": 10, "book": 2}
CALM_SCORE = 0.25
LAPSE_BOOKS = 12
"""A change that has lasted this many books is how the station now works."""


class Point(Struct, array_like=True, gc=False):
    time: float
    book_id: str
    page_id: str
    value: float
    reference: float | None = None
    score: float = 0
    alarm: bool = False


class Alarm(Struct, frozen=True):
    """From the usual `reference` the signal went to `level`, as the `samples` show."""

    number: int
    reference: float
    level: float
    samples: list[Point]


class Series(Struct):
    signal: str
    points: list[Point] = []
    alarm: Alarm | None = None
    alarms: int = 0
    alarmed_books: list[str] = []
    baselines: dict[str, list[float]] = {}
    """The first sound values of each recent book; for a signal of books, all are under ""."""

    @property
    def title(self) -> str:
        return self._signal.title

    @property
    def unit(self) -> Unit:
        return self._signal.unit

    def update(self, point: Point) -> None:
        """Score the point, and raise or clear the alarm."""
        group = point.book_id if self.unit == "page" else ""
        baseline = self.baselines[group] = self.baselines.pop(group, [])
        if len(self.baselines) > KEPT_BOOKS:
            del self.baselines[next(iter(self.baselines))]
        point.score, point.reference = max(self._scores(point.value, baseline), default=(0, None))
        if point.score < 1 and len(baseline) < BASELINE_VALUES[1]:
            baseline.append(point.value)
        self.points.append(point)
        del self.points[:-KEPT_POINTS]
        point.alarm = self.alarm is not None
        if self.alarm:
            self._review_alarm(point)
        elif suspects := self._detect():
            self.alarms += 1
            self.alarm = Alarm(
                number=self.alarms,
                reference=median(each.reference or 0 for each in suspects),
                level=median(each.value for each in suspects),
                samples=suspects,
            )
            point.alarm, self.alarmed_books = True, []

    @property
    def _signal(self) -> Signal:
        return SIGNALS[self.signal]

    def _scores(self, value: float, baseline: list[float]) -> list[tuple[float, float]]:
        """The value's score against each reference that there is, with that reference."""
        signal, scores = self._signal, []
        if signal.expected is not None:
            return [self._score(value, signal.expected)]
        if len(baseline) >= BASELINE_VALUES[0]:
            usual = median(baseline)
            scores.append(self._score(value, usual, median(abs(v - usual) for v in baseline)))
        if signal.limit is not None and signal.worse * (value - signal.limit) > 0:
            known = [each for each in self.baselines.values() if len(each) >= BASELINE_VALUES[0]]
            if levels := [signal.worse * median(each) for each in known]:
                scores.append(self._score(value, signal.worse * max(levels)))
        if alarm := self.alarm:  # or a fault would pass for usual in the next book
            way_back = min(abs(alarm.level - alarm.reference) / 2, self._tolerance(alarm.reference))
            scores.append((float(signal.worse * (alarm.level - value) < way_back), alarm.reference))
        return scores

    def _score(self, value: float, reference: float, spread: float = 0) -> tuple[float, float]:
        tolerance = max(self._tolerance(reference), SPREADS * spread)
        harm = self._signal.worse * (value - reference)
        return 0.0 if harm <= 0 else harm / max(tolerance, harm), reference

    def _tolerance(self, reference: float) -> float:
        return self._signal.tolerance * (reference if self._signal.is_relative else 1)

    def _detect(self) -> list[Point]:
        """The points that show a change, if the newest has made it certain."""
        newest_first = takewhile(lambda p: not p.alarm, reversed(self.points[-TESTED_POINTS:]))
        points = list(newest_first)[::-1]
        if self._signal.is_per_book:
            points = [point for point in points if point.book_id == points[-1].book_id]
        suspects = [point for point in points if point.score > SLACK]
        threshold = self._signal.patience * (1 - SLACK)
        if points[-1].score <= SLACK or sum(p.score - SLACK for p in suspects) <= threshold:
            return []  # the test cannot fire, and River takes a second to import
        from river.drift import PageHinkley

        test = PageHinkley(delta=SLACK, threshold=threshold, mode="up")
        for score in [0.0] * QUIET_PAST_POINTS + [point.score for point in points]:
            test.update(score)
        return suspects[-1 - int(self._signal.patience) :] if test.drift_detected else []

    def _review_alarm(self, point: Point) -> None:
        if point.book_id not in self.alarmed_books:
            self.alarmed_books.append(point.book_id)
        if len(self.alarmed_books) > LAPSE_BOOKS and self._signal.expected is None:
            self.alarm, self.baselines = None, {}
        elif fmean(each.score for each in self.points[-CALM_POINTS[self.unit] :]) < CALM_SCORE:
            self.alarm = None
        del self.alarmed_books[: -LAPSE_BOOKS - 1]
