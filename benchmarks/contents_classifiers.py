"""The papers' comparisons of classifiers, cross-validated by family.

python -m benchmarks.contents_classifiers CORPUS TOOLS CACHE
"""

from collections.abc import Sequence

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from tocstream.models.page_kind import FEATURES, shipped_tree
from tocstream.models.page_kind.features import ORIGINAL_FEATURES
from tocstream.pipeline.training import LOOKS, join
from training.contents import lessons_of, train_tree, tree_samples
from training.contents_corpus import Document, corpus_from_arguments, folds_of

FOLDS = 4


def compare_page_classifiers(documents: Sequence[Document], folds: Sequence[int]) -> None:
    samples = [sample for document in documents for sample in document.samples]
    split = PredefinedSplit(np.repeat(folds, [len(document.samples) for document in documents]))
    labels = np.array([sample.is_contents for sample in samples])
    for name, columns in (("the nine original", ORIGINAL_FEATURES), ("all our", FEATURES)):
        table = [[sample.features[column] for column in columns] for sample in samples]
        guessed = cross_val_predict(DecisionTreeClassifier(random_state=0), table, labels, cv=split)
        print(f"pages, decision tree on {name} features: F1 {f1_score(labels, guessed):.3f}")
    trees = [
        train_tree(
            tree_samples([d for d, own in zip(documents, folds, strict=True) if own != fold])
        )
        for fold in range(FOLDS)
    ]
    guessed = [
        trees[fold].probability(sample.features) >= 0.5
        for sample, fold in zip(samples, split.test_fold, strict=True)
    ]
    print(f"pages, our Hoeffding tree alone: F1 {f1_score(labels, guessed):.3f}")


def compare_heading_classifiers(documents: Sequence[Document], folds: Sequence[int]) -> None:
    parts = [lesson.looks for lesson in lessons_of(documents, shipped_tree())]
    split = PredefinedSplit(np.repeat(folds, [len(part.labels) for part in parts]))
    examples = join(parts)
    classifiers = {
        "random forest": RandomForestClassifier(
            LOOKS.trees, min_samples_leaf=LOOKS.leaf, max_features=LOOKS.choice, random_state=0
        ),
        "linear SVM": make_pipeline(StandardScaler(), LinearSVC(C=0.01)),
        "naive Bayes": GaussianNB(),
        "logistic regression": make_pipeline(StandardScaler(), LogisticRegression(max_iter=500)),
    }
    for name, classifier in classifiers.items():
        guessed = cross_val_predict(classifier, examples.samples, examples.labels, cv=split)
        print(f"headings, {name}: F1 {f1_score(examples.labels, guessed):.3f}")


def main() -> None:
    documents = [d for d in corpus_from_arguments(__doc__).documents() if not d.scanned]
    folds = folds_of([document.family for document in documents], FOLDS)
    compare_page_classifiers(documents, folds)
    compare_heading_classifiers(documents, folds)


if __name__ == "__main__":
    main()
