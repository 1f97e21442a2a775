"""The few sizes of type in a scanned book, from the many that were measured."""

from collections import Counter
from collections.abc import Iterable
from math import exp, log

from tocstream.toc.rows import Style

_NOISE = 0.018
"""The spread of the measurements of one size, as a share of it."""
_SAME_SIZE = 0.06


def snap_sizes(pages: Iterable[Counter[Style]]) -> dict[Style, Style]:
    """Each style with the size of its class. The pages count their characters by style."""
    measured: Counter[Style] = Counter()
    for characters in pages:
        measured.update(characters)
    peaks: dict[Style, float] = {}
    for bold in (False, True):  # few bold rows would be lost on the slope of many plain ones
        styles = [style for style in measured if style.bold == bold]
        sizes: Counter[float] = Counter()
        for style in styles:
            sizes[style.size] += measured[style]
        tops = _climb(sizes)
        peaks |= {style: tops[style.size] for style in styles}
    weights: Counter[float] = Counter()
    for style, peak in peaks.items():
        weights[peak] += measured[style]
    classes: dict[float, float] = {}
    for peak, _ in weights.most_common():
        near = (size for size in classes.values() if abs(peak / size - 1) < _SAME_SIZE)
        classes[peak] = next(near, peak)
    return {style: style._replace(size=classes[peak]) for style, peak in peaks.items()}


def _climb(sizes: Counter[float]) -> dict[float, float]:
    """For each size, the top of the hill of measurements that it stands on."""
    near = {
        size: {other: apart for other in sizes if (apart := abs(log(other / size)) / _NOISE) < 3}
        for size in sizes
    }
    density = {
        size: sum(sizes[other] * exp(-(apart**2) / 2) for other, apart in others.items())
        for size, others in near.items()
    }
    tops: dict[float, float] = {}
    for size in sorted(sizes, key=lambda size: -density[size]):
        higher = (other for other in near[size] if other in tops)
        nearest = min(higher, key=near[size].__getitem__, default=None)
        tops[size] = size if nearest is None else tops[nearest]
    return tops
