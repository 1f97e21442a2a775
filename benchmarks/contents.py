"""Accuracy of tables of contents, cross-validated by family.

python -m benchmarks.contents CORPUS TOOLS CACHE
"""

import json
from collections.abc import Sequence
from itertools import compress
from statistics import fmean
from types import ModuleType

import msgspec
from rapidfuzz.distance import Indel

from tocstream.models.page_kind import Node, PageTree
from tocstream.pipeline.analysis import Analysis, Models, analyse_book, load_models
from tocstream.toc.scores import rates
from training.contents import lessons_of, train_headings, train_tree, tree_samples
from training.contents_corpus import (
    MORE_TWINS,
    TWINS,
    Corpus,
    Document,
    LoosePage,
    corpus_from_arguments,
    folds_of,
)

FOLDS = 4
POOR_ENTRY_F1 = 0.8
Result = tuple[Document, Analysis]


def cross_validate(
    documents: Sequence[Document], loose: Sequence[LoosePage]
) -> tuple[list[Result], list[tuple[LoosePage, Models]]]:
    """Analyse each document with a tree and forests that saw nothing of its family."""
    sources = [*documents, *loose]
    families = [source.family for source in sources]
    fold_of = dict(zip(families, folds_of(families, FOLDS), strict=True))
    results, judged = [], []
    # A tree with no opinion, so that one set of lessons serves every fold.
    lessons = lessons_of(documents, PageTree([Node(0.0, 0)]))
    for fold in range(FOLDS):
        tree = train_tree(tree_samples([s for s in sources if fold_of[s.family] != fold]))
        seen = [fold_of[document.family] != fold for document in documents]
        headings = train_headings([*compress(documents, seen)], [*compress(lessons, seen)])
        models = Models(tree, headings)
        unseen = [document for document in documents if fold_of[document.family] == fold]
        results += [(document, analyse_book(document.pages, models, {})) for document in unseen]
        judged += [(page, models) for page in loose if fold_of[page.family] == fold]
    return results, judged


def scores(score: ModuleType, result: Result) -> tuple[float, ...]:
    """entry_f1, tree_f1 and strict_f1."""
    document, analysis = result
    return score.score_entries(document.truth["entries"], msgspec.to_builtins(analysis.entries))[2:]


def report_entries(score: ModuleType, results: Sequence[Result]) -> None:
    pdfs = [result for result in results if not result[0].scanned]
    groups = {
        "all PDFs": pdfs,
        "printed contents": [r for r in pdfs if r[0].truth["toc_pages"]],
        "no printed contents": [r for r in pdfs if not r[0].truth["toc_pages"]],
        "ten scan twins": [r for r in results if r[0].scanned and r[0].name in TWINS],
        "those ten as PDFs": [r for r in pdfs if r[0].name in TWINS],
        "more scan twins": [r for r in results if r[0].scanned and r[0].name in MORE_TWINS],
        "those as PDFs": [r for r in pdfs if r[0].name in MORE_TWINS],
        "flagged for review": [r for r in pdfs if r[1].review_reasons],
        "not flagged": [r for r in pdfs if not r[1].review_reasons],
    }
    print(f"{'':34} entry_f1 tree_f1 strict_f1")
    for name, group in groups.items():
        means = [fmean(column) for column in zip(*(scores(score, r) for r in group), strict=True)]
        print(f"{name:28}{len(group):4}", *(f"{mean:8.3f}" for mean in means))
    for result in sorted(results, key=lambda result: scores(score, result)):
        if (own := scores(score, result))[0] < POOR_ENTRY_F1:
            name = result[0].name + " (scan)" * result[0].scanned
            print(f"  {name:30}", *(f"{value:8.3f}" for value in own), *result[1].review_reasons)
    counts = [
        (len(found & true), len(found), len(true))
        for document, analysis in pdfs
        for true in [set(document.truth["toc_pages"])]
        for found in [set(analysis.toc_pages) - set(document.truth["ambiguous_pages"])]
    ]
    print(f"toc_page_f1 {rates(*map(sum, zip(*counts, strict=True))).f1:.3f}")


def report_calibration(score: ModuleType, results: Sequence[Result]) -> None:
    """Entries below the depth of the truth cannot be judged, and are left out."""
    outcomes = []
    for document, analysis in results:
        truth = score.prepare(document.truth["entries"])
        found = score.prepare(msgspec.to_builtins(analysis.entries))
        right = {index for _, index in score.pair_up(truth, found)}
        deepest = max(entry["level"] for entry in truth)
        outcomes += [
            (e["confidence"], n in right) for n, e in enumerate(found) if e["level"] <= deepest
        ]
    for low, high in ((0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.01)):
        if band := [outcome for outcome in outcomes if low <= outcome[0] < high]:
            stated, right = map(fmean, zip(*band, strict=True))
            print(
                f"confidence from {low}: {len(band)} entries, mean {stated:.2f}, right {right:.2f}"
            )


def same_title(score: ModuleType, ours: str, theirs: str) -> bool:
    pairs = ((a, b) for a in score.spellings(ours) for b in score.spellings(theirs))
    return any(Indel.normalized_similarity(a, b) > score.SAME_TITLE for a, b in pairs)


def report_loose_pages(score: ModuleType, judged: Sequence[tuple[LoosePage, Models]]) -> None:
    """Each page alone, with no body to check it against."""
    wrong, right, entries = [], 0, 0
    for loose, models in judged:
        labels = loose.labels
        if bool(analyse_book([loose.page], models, {}).toc_pages) != labels["is_contents"]:
            wrong.append(labels["file"])
        if labels["is_contents"] and labels["language"] == "eng":
            found = analyse_book([loose.page], models, {1: True}).entries
            for entry in labels.get("entries", []):
                titles = [e.title for e in found if e.page_label == entry["page"].lower()]
                right += any(same_title(score, title, entry["title"]) for title in titles)
                entries += 1
    print(f"real scans classified rightly: {len(judged) - len(wrong)} of {len(judged)}", *wrong)
    print(f"their English entries right in title and label: {right} of {entries}")


def report_books(corpus: Corpus, score: ModuleType) -> None:
    """In these two books a page's label is also the number of its scan."""
    for name in ("en-reid", "en-fairyflute"):
        truth = json.loads((corpus.folder / "books" / name / "structure.json").read_text("utf-8"))
        analysis = analyse_book(corpus.book(name), load_models(None), {})
        listed = [entry for entry in analysis.entries if "contents" in entry.evidence]
        placed = titled = 0
        for entry in truth["entries"]:
            titles = [e.title for e in listed if e.page == int(entry["page"])]
            placed += bool(titles)
            titled += any(same_title(score, title, entry["title"]) for title in titles)
        print(
            f"{name}: contents on {analysis.toc_pages}; of {len(truth['entries'])} entries, "
            f"{placed} on the right scan and {titled} with the right title too"
        )


def main() -> None:
    corpus = corpus_from_arguments(__doc__)
    score = corpus.tool("score")
    results, judged = cross_validate(corpus.documents(), corpus.loose_pages())
    report_entries(score, results)
    report_calibration(score, results)
    report_loose_pages(score, judged)
    report_books(corpus, score)


if __name__ == "__main__":
    main()
