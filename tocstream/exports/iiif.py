"""`manifest.json`: an IIIF Presentation 3 manifest, with the entries as nested ranges."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

import orjson

from tocstream.exports.characters import one_line
from tocstream.exports.formats import FORMATS, ExportOptions
from tocstream.exports.masters import MasterName, name_masters
from tocstream.exports.names import folder_name, page_file_name
from tocstream.exports.tree import Node, nest, placed
from tocstream.pipeline.finished import Book
from tocstream.schemas.record import PageInfo

CONTEXT = "http://iiif.io/api/presentation/3/context.json"
UNKNOWN_SIZE = 2480, 3508
"""The canvas of a page that failed: A4 at 300 dpi."""

Resource = dict[str, Any]


def write(book: Book, path: Path, options: ExportOptions) -> None:
    record = book.record
    base = f"{options.base_url.rstrip('/')}/{quote(folder_name(record.book_id))}"
    canvases = []
    has_alto = path.with_name(FORMATS["alto"].file_name).is_dir()
    for page, master in zip(record.pages, name_masters(book), strict=True):
        canvas = _canvas(book, page, base)
        if image := _image(record.book_id, master, base, options.image_service):
            _paint(canvas, image)
        if has_alto:
            canvas["seeAlso"] = [_file(base, "alto", "Dataset", f"/{page_file_name(page.page)}")]
        canvases.append(canvas)
    manifest: Resource = {
        "@context": CONTEXT,
        "id": f"{base}/{FORMATS['iiif'].file_name}",
        "type": "Manifest",
        "label": _label(record.book_id),
        "items": canvases,
    }
    if ranges := [_range(node, base) for node in placed(nest(record.entries))]:
        manifest["structures"] = ranges
    for key, name, kind in (("rendering", "pdf", "Text"), ("seeAlso", "mets", "Dataset")):
        if path.with_name(FORMATS[name].file_name).exists():
            manifest[key] = [_file(base, name, kind)]
    path.write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def _canvas(book: Book, page: PageInfo, base: str) -> Resource:
    layout = book.layout(page.page)
    width, height = layout.master_size if layout else UNKNOWN_SIZE
    return {
        **_canvas_reference(page.page, base),
        "label": _label(page.label or f"[{page.page}]"),
        "width": max(1, round(width)),
        "height": max(1, round(height)),
        "items": [],
    }


def _canvas_reference(page: int, base: str) -> Resource:
    return {"id": f"{base}/canvas/{page}", "type": "Canvas"}


def _image(book_id: str, master: MasterName, base: str, service: str | None) -> Resource | None:
    """None for a page inside a PDF or TIFF, which only an image server can show."""
    if service:
        for key, value in (("book", book_id), ("file", master.file), ("frame", master.frame or 1)):
            service = service.replace(f"{{{key}}}", quote(str(value), safe=""))
        return {
            "id": f"{service}/full/max/0/default.jpg",
            "type": "Image",
            "format": "image/jpeg",
            "service": [{"id": service, "type": "ImageService3", "profile": "level1"}],
        }
    if master.frame or not master.media_type.startswith("image/"):
        return None
    return {"id": f"{base}/{master.href}", "type": "Image", "format": master.media_type}


def _paint(canvas: Resource, image: Resource) -> None:
    annotation = {
        "id": f"{canvas['id']}/painting/1",
        "type": "Annotation",
        "motivation": "painting",
        "body": image,
        "target": canvas["id"],
    }
    page = {"id": f"{canvas['id']}/painting", "type": "AnnotationPage", "items": [annotation]}
    canvas["items"].append(page)


def _range(node: Node, base: str) -> Resource:
    """A range holds its own pages up to its first child's, and then its children."""
    first_of_child = next((child.pages[0] for child in node.children if child.pages), None)
    own = node.pages[: max(1, first_of_child - node.pages.start) if first_of_child else None]
    return {
        "id": f"{base}/range/{quote(node.entry.id, safe='')}",
        "type": "Range",
        "label": _label(node.entry.title),
        "items": [
            *(_canvas_reference(page, base) for page in own),
            *(_range(child, base) for child in node.children),
        ],
    }


def _file(base: str, format_name: str, kind: str, inner: str = "") -> Resource:
    format_ = FORMATS[format_name]
    return {
        "id": f"{base}/{format_.file_name}{inner}",
        "type": kind,
        "label": _label(format_name.upper()),
        "format": format_.media_type,
    }


def _label(text: str) -> dict[str, list[str]]:
    return {"none": [one_line(text)]}
