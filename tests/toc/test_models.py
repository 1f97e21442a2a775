import io
import json

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier

from tests.support import tocstream
from tests.toc.books import ITALIC, TITLES, Book, expected
from tocstream.models.headings.forest import Forest
from tocstream.models.headings.model import decode_model, shipped_model
from tocstream.models.page_kind import grow, shipped_samples
from tocstream.pipeline.analysis import load_models
from tocstream.schemas.errors import InputError


def changed_model(**changes):
    arrays = dict(np.load(io.BytesIO(shipped_model().encode())))
    for name, change in changes.items():
        arrays[f"keeps.{name}"] = change(arrays[f"keeps.{name}"])
    np.savez(buffer := io.BytesIO(), **arrays)
    return buffer.getvalue()


def test_the_forest_as_arrays_predicts_what_scikit_learn_does():
    samples = np.random.default_rng(0).normal(size=(300, 5)).astype(np.float32)
    estimator = RandomForestClassifier(8, min_samples_leaf=3, random_state=0)
    estimator.fit(samples[:200], samples[:200, 0] > samples[:200, 1])
    forest, wanted = Forest.from_estimator(estimator), estimator.predict_proba(samples)[:, 1]
    assert forest.predict(samples) == pytest.approx(wanted, abs=1e-3)
    assert forest.joined(forest).predict_one(samples[7]) == pytest.approx(wanted[7], abs=1e-3)


def test_a_model_whose_columns_are_in_another_order_is_the_same_model():
    last = shipped_model().keeps.feature.max()
    data = changed_model(
        columns=lambda names: names[last::-1], feature=lambda f: np.where(f < 0, f, last - f)
    )
    assert (decode_model(data).keeps.feature == shipped_model().keeps.feature).all()


def test_a_file_that_is_no_sound_model_is_refused():
    for data in (b"", b"%PDF-1.7", changed_model(right=np.zeros_like)):
        with pytest.raises(InputError):
            decode_model(data)


def test_the_tree_goes_on_learning_from_appended_samples():
    shipped = shipped_samples()
    novel = dict.fromkeys(shipped[0].features, 0.0) | {"starts_with_number": 1.0, "page": 3.0}
    assert grow(shipped).probability(novel) < 0.5
    assert grow([*shipped, *[(novel, True)] * len(shipped)]).probability(novel) > 0.5


def test_explain_shows_the_features_and_the_path(tmp_path):
    Book().contents().chapters(TITLES[:1]).pdf.save(tmp_path / "book.pdf")
    lines = tocstream("explain", tmp_path / "book.pdf", "--page", "1").stdout.splitlines()
    assert ["title_term", "1"] in [line.split() for line in lines]
    assert lines[-1].startswith("so: contents")
    assert "not contents" in tocstream("explain").stdout


def test_evaluate_scores_against_bookmarks_and_fintoc_json(tmp_path):
    book = Book().chapters()
    book.pdf.set_toc([[1, title, page] for title, page in expected(1)])
    book.pdf.save(tmp_path / "marked.pdf")
    book.pdf.save(tmp_path / "half.pdf")
    titles = [{"text": title, "depth": 1, "page": page} for title, page in expected(1)[:3]]
    (tmp_path / "half.pdf.fintoc4.json").write_text(json.dumps(titles))
    books = json.loads(tocstream("evaluate", tmp_path, "--json").stdout)["books"]
    assert books["marked"]["toc_score"] == 1
    assert (books["half"]["title_precision"], books["half"]["title_recall"]) == (0.5, 1)


def test_train_learns_from_bookmarks_which_style_is_the_heading(tmp_path):
    for copy in range(4):
        book, marks = Book(), []
        for n, title in enumerate(TITLES):
            book.new_page(n + 1).heading(f"Special Offer on {title}").prose(9 + copy)
            book.heading(title, 11, ITALIC).prose(9)
            marks.append([1, title, n + 1])
        book.pdf.set_toc(marks)
        book.pdf.save(tmp_path / f"{copy}.pdf")
    report = tocstream("train", tmp_path, "-o", tmp_path / "house.npz").stdout
    before, after = (float(report.split(word)[0].split()[-1]) for word in (" before", " after"))
    assert before < after
    assert len(load_models(tmp_path / "house.npz").headings.looks.roots) > len(
        shipped_model().looks.roots
    )
