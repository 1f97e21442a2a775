"""The corpus replayed in family order: a learning page tree against a frozen one."""

import argparse
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import fmean

import msgspec

from tocstream.models.page_kind import PageTree, Sample, grow
from tocstream.models.page_kind.graft import extend
from tocstream.pages.inputs import find_books
from tocstream.pages.read import read_page
from tocstream.pipeline.analysis import classify_page, study_page
from tocstream.pipeline.lessons import Lessons, Syllabus, is_wrong, mistakes
from tocstream.pipeline.outline import gather
from tocstream.schemas.settings import Settings

FIRST_DOCUMENTS = 10
FIRST_PASSES = 6
SEEDS = 5
WRONG_SHARE = 0.05


@dataclass
class Document:
    truth: dict[int, Sample]
    """By page, without those that the corpus calls ambiguous."""
    verified: dict[int, Sample]


Teacher = Callable[[Document, PageTree, Random], dict[int, Sample]]


def by_the_body(document: Document, tree: PageTree, rng: Random) -> dict[int, Sample]:
    return document.verified


def by_operators_too(document: Document, tree: PageTree, rng: Random) -> dict[int, Sample]:
    """They correct each of the tree's errors, and for 5% of those also spoil a page at random."""
    corrected = {n: sample for n, sample in document.truth.items() if is_wrong(tree, sample)}
    spoiled = [rng.choice(list(document.truth)) for _ in corrected if rng.random() < WRONG_SHARE]
    return document.verified | corrected | {n: _flip(document.truth[n]) for n in spoiled}


TEACHERS: dict[str, Teacher | None] = {
    "frozen": None,
    "learning from the body alone": by_the_body,
    "and from corrections, 5% wrong": by_operators_too,
}


def load_documents(corpus: Path) -> Iterator[Document]:
    """The body verifies pages with the help of no tree, which could have seen the corpus."""
    truths = [json.loads(path.read_bytes()) for path in corpus.glob("documents/*.json")]
    no_tree = grow([Sample({}, False)])
    for truth in sorted(truths, key=lambda each: (each["family"], each["id"])):
        (book,) = find_books([corpus / "documents" / f"{truth['id']}.pdf"])
        pages = [study_page(read_page(f, "eng", Settings(ocr=False))) for f in book.pages.values()]
        features = {
            number: classify_page(page, number, previous, no_tree)[1]
            for number, (previous, page) in enumerate(zip([None, *pages], pages, strict=False), 1)
        }
        verified = gather(pages, no_tree, {}).contents.verified
        clear = sorted(features.keys() - set(truth["ambiguous_pages"]))
        yield Document(
            truth={n: Sample(features[n], n in truth["toc_pages"]) for n in clear},
            verified={n + 1: Sample(features[n + 1], kind) for n, kind in verified.items()},
        )


def replay(documents: Sequence[Document], teacher: Teacher | None, seed: int) -> list[int]:
    """The errors in each document after the first ten, before its labels are learned."""
    rng = Random(seed)
    fixed = [sample for each in documents[:FIRST_DOCUMENTS] for sample in each.truth.values()]
    tree = grow(rng.sample(fixed * FIRST_PASSES, len(fixed) * FIRST_PASSES))
    syllabus, lessons, errors = Syllabus(fixed, tree := extend(tree, fixed, rng)), Lessons(), []
    for index, document in enumerate(documents[FIRST_DOCUMENTS:]):
        errors.append(len(mistakes(tree, document.truth.values())))
        labels = teacher(document, tree, rng) if teacher else {}
        for page, sample in sorted(labels.items()):
            lessons.add(f"{seed}/{index}/{page}", sample, is_hard=is_wrong(tree, sample))
        candidate = mistakes(tree, labels.values()) and syllabus.regrow(lessons, tree)
        if candidate and candidate.accepted:
            tree = candidate.tree
    return errors


def plot(pages: Sequence[int], runs: dict[str, list[list[int]]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(7.5, 4), layout="constrained")
    axes = figure.subplots()
    for name, seeds in runs.items():
        totals = list(zip(*map(accumulate, seeds), strict=True))
        axes.plot(pages, list(map(fmean, totals)), label=name)
        axes.fill_between(pages, list(map(min, totals)), list(map(max, totals)), alpha=0.15)
    axes.set(xlabel="pages replayed", ylabel=f"errors so far (mean and range of {SEEDS} seeds)")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def _flip(sample: Sample) -> Sample:
    return Sample(sample.features, not sample.is_contents)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cache", type=Path, help="a file that keeps the features between runs")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    if arguments.cache and arguments.cache.exists():
        documents = msgspec.json.decode(arguments.cache.read_bytes(), type=list[Document])
    else:
        documents = list(load_documents(arguments.corpus))
    if arguments.cache:
        arguments.cache.write_bytes(msgspec.json.encode(documents))
    pages = list(accumulate(len(each.truth) for each in documents[FIRST_DOCUMENTS:]))
    print(f"{len(pages)} documents, {pages[-1]} pages")
    runs = {}
    for name, teacher in TEACHERS.items():
        runs[name] = [replay(documents, teacher, seed) for seed in range(SEEDS)]
        totals = list(map(sum, runs[name]))
        print(f"{name}: {fmean(totals):.0f} errors {totals}", flush=True)
    if arguments.plot:
        plot(pages, runs, arguments.plot)


if __name__ == "__main__":
    main()
