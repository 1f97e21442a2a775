"""Rebuild the shipped page tree and heading model.

python -m training.contents CORPUS TOOLS CACHE
"""

from collections.abc import Sequence
from pathlib import Path
from random import Random

import msgspec

from tocstream.models import headings, page_kind
from tocstream.models.headings.model import SHIPPED_FILE, HeadingModel
from tocstream.models.page_kind import PageTree, Sample, grow
from tocstream.models.page_kind.graft import extend
from tocstream.models.page_kind.tree import SAMPLES_FILE, TREE_FILE, encode_samples
from tocstream.pipeline.outline import gather
from tocstream.pipeline.training import Lesson, grow_model
from training.contents_corpus import Document, LoosePage, corpus_from_arguments, folds_of

PLAIN_PAGES_KEPT = 0.15
"""Pages with nothing like an entry are all alike to the tree, so few of them are needed."""
GRAFTING_ROUNDS = 3
CONFIDENCE_FOLDS = 3


def tree_samples(sources: Sequence[Document | LoosePage]) -> list[Sample]:
    random = Random(0)
    samples = [
        sample
        for source in sources
        for sample in source.samples
        if sample.is_contents
        or sample.features["entry_rows"] > 2
        or sample.features["opening"] > 0
        or random.random() < PLAIN_PAGES_KEPT
    ]
    random.shuffle(samples)
    return samples


def train_tree(samples: Sequence[Sample]) -> PageTree:
    tree, random = grow(samples), Random(0)
    for _ in range(GRAFTING_ROUNDS):
        tree = extend(tree, samples, random)
    return tree


def lessons_of(documents: Sequence[Document], tree: PageTree) -> list[Lesson]:
    return [Lesson(gather(document.pages, tree, {}), document.reference) for document in documents]


def train_headings(documents: Sequence[Document], lessons: Sequence[Lesson]) -> HeadingModel:
    return grow_model(lessons, folds_of([d.family for d in documents], CONFIDENCE_FOLDS))


def main() -> None:
    corpus = corpus_from_arguments(__doc__)
    documents = corpus.documents()
    samples = tree_samples([*documents, *corpus.loose_pages()])
    tree = train_tree(samples)
    model = train_headings(documents, lessons_of(documents, tree))
    Path(page_kind.__file__).with_name(SAMPLES_FILE).write_bytes(encode_samples(samples))
    Path(page_kind.__file__).with_name(TREE_FILE).write_bytes(msgspec.json.encode(tree))
    Path(headings.__file__).with_name(SHIPPED_FILE).write_bytes(model.encode())
    print(f"a tree of {len(tree.nodes)} nodes from {len(samples)} pages; {len(documents)} books")


if __name__ == "__main__":
    main()
