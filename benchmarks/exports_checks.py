"""What independent tools make of a book's results. Each check yields the faults that it finds."""

import json
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from iiif_prezi3 import Manifest
from lxml import etree
from rapidfuzz.distance import Levenshtein

from tocstream.schemas.record import Record

XLINK_ADDRESS = "http://www.loc.gov/standards/xlink/xlink.xsd"
QPDF_CLEAN = 0
BIDI_MARKS = dict.fromkeys(range(0x202A, 0x202F))


def load_schema(path: Path) -> etree.XMLSchema:
    """A schema whose import of XLink is taken from the same folder."""
    text = path.read_bytes().replace(XLINK_ADDRESS.encode(), b"xlink.xsd")
    return etree.XMLSchema(etree.fromstring(text, base_url=str(path)))


def check_xml(paths: list[Path], schema: etree.XMLSchema) -> Iterator[str]:
    for path in paths:
        if not schema.validate(etree.parse(path)):
            yield f"{path.name}: {schema.error_log.last_error}"


def check_manifest(path: Path, record: Record) -> Iterator[str]:
    try:
        manifest = Manifest(**json.loads(path.read_bytes()))
    except ValueError as error:
        yield f"iiif-prezi3: {str(error)[:200]}"
    else:
        if len(manifest.items) != record.page_count:
            yield "the manifest lacks a canvas"


def check_pdf(path: Path, record: Record, original: Path | None) -> Iterator[str]:
    """A warning counts only if the input had none. A PDF's text must be what it was."""
    code = _run("qpdf", "--check", path).returncode
    if code != QPDF_CLEAN and (
        not original or code != _run("qpdf", "--check", original).returncode
    ):
        yield f"qpdf --check exits with {code}"
    report = json.loads(_run("qpdf", "--json", "--json-key=outlines", path).stdout)
    placed = [(entry.level, entry.title, entry.page) for entry in record.entries if entry.page]
    if placed != list(_flatten(report["outlines"], 1)):
        yield "the outline differs from the record"
    pages = _pdftotext(path)
    if len(pages) != record.page_count:
        yield f"pdftotext finds {len(pages)} pages"
    if original:
        pairs = enumerate(zip(pages, _pdftotext(original), strict=True), 1)
        # A page that needed OCR gains words; none may lose any.
        if lost := [n for n, (new, old) in pairs if new != old and len(new) <= len(old)]:
            yield f"the text changed on pages {lost}"


def word_agreement(pdf: Path, text: Path) -> tuple[float, float]:
    """The share of `text.txt`'s words that pdftotext gives: in any order, and in the same one."""
    found = moved = total = 0
    parts = text.read_text("utf-8").split("\f")
    for ours, theirs in zip(map(str.split, parts), map(str.split, _pdftotext(pdf)), strict=True):
        total += len(ours)
        found += (Counter(ours) & Counter(theirs)).total()
        moved += Levenshtein.distance(ours, theirs)
    return found / total, 1 - moved / total


def _flatten(items: list[dict[str, Any]], level: int) -> Iterator[tuple[int, str, int]]:
    for item in items:
        if item["destpageposfrom1"]:
            yield level, item["title"], item["destpageposfrom1"]
        yield from _flatten(item["kids"], level + 1)


def _pdftotext(path: Path) -> list[str]:
    """Each page's text, with the hyphens at the ends of lines left in."""
    done = _run("pdftotext", "-layout", path, "-")
    done.check_returncode()
    return done.stdout.decode(errors="replace").translate(BIDI_MARKS).split("\f")[:-1]


def _run(*command: str | Path) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, capture_output=True, check=False)
