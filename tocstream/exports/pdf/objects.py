"""Adding objects to a PDF, written in its own syntax."""

import zlib
from collections.abc import Mapping

import pymupdf
from pymupdf import mupdf

from tocstream.exports.characters import one_line


def add_object(document: pymupdf.Document, source: str = "<<>>") -> int:
    """Add an object and return its number."""
    number: int = document.get_new_xref()
    document.update_object(number, source)
    return number


def add_stream(document: pymupdf.Document, data: bytes, keys: str = "") -> int:
    number = add_object(document)
    set_stream(document, number, data, keys)
    return number


def set_stream(document: pymupdf.Document, number: int, data: bytes, keys: str = "") -> None:
    """Store `data` as it is if `keys` name its filter, and deflated if not."""
    if "/Filter" not in keys:
        data, keys = zlib.compress(data, 1), f"{keys}/Filter/FlateDecode"
    document.update_stream(number, data, compress=False)
    document.update_object(number, f"<<{keys}/Length {len(data)}>>")


def string(text: str) -> str:
    """Any text as a PDF string."""
    text = one_line(text)
    if text.isascii() and not set(text) & set("()\\/<>"):
        return f"({text})"
    return f"<FEFF{text.encode('utf-16-be').hex()}>"


def numbers(*values: float) -> str:
    return " ".join([f"{value:.4f}" for value in values])


def append_page(document: pymupdf.Document, size: tuple[float, float], keys: str) -> int:
    """Add a last page to a flat tree, and return its index. MuPDF would walk all the pages."""
    pdf = mupdf.pdf_specifics(document.this)
    tree = pdf.pdf_trailer().pdf_dict_getp("Root/Pages")
    keys += f"/Parent {tree.pdf_to_num()} 0 R/MediaBox[0 0 {numbers(*size)}]"
    number = add_object(document, f"<</Type/Page{keys}>>")
    pages = tree.pdf_dict_gets("Kids")
    pages.pdf_array_push(mupdf.pdf_new_indirect(pdf, number, 0))
    tree.pdf_dict_put_int(mupdf.pdf_new_name("Count"), pages.pdf_array_len())
    mupdf.ll_pdf_drop_page_tree_internal(pdf.m_internal)  # its map of the pages
    return int(pages.pdf_array_len()) - 1


def page_object(document: pymupdf.Document, index: int) -> mupdf.PdfObj:
    """A page's dictionary, without the cost of loading the page."""
    return mupdf.pdf_lookup_page_obj(mupdf.pdf_specifics(document.this), index)


def page_reference(document: pymupdf.Document, index: int) -> str:
    page = page_object(document, index)
    return f"{page.pdf_to_num()} {page.pdf_to_gen()} R"


def page_view(document: pymupdf.Document, index: int) -> tuple[pymupdf.Rect, pymupdf.Matrix]:
    """A page as a viewer shows it, and the map from there to the page's own coordinates.

    PyMuPDF's `transformation_matrix` is wrong on a page that is both cropped and rotated.
    """
    box, matrix = mupdf.FzRect(), mupdf.FzMatrix()
    mupdf.pdf_page_obj_transform(page_object(document, index), box, matrix)
    to_view = pymupdf.Matrix(matrix)
    return pymupdf.Rect(box) * to_view, ~to_view


def draw_over(page: pymupdf.Page, content: str, fonts: Mapping[str, int]) -> None:
    """Add to what a page draws. Its resources may be shared with other pages, or inherited."""
    pdf = mupdf.pdf_specifics(page.parent.this)
    dictionary = mupdf.pdf_page_from_fz_page(page.this).obj()  # `page.xref` searches for it
    page.wrap_contents()
    streams = [*page.get_contents(), add_stream(page.parent, content.encode())]
    contents = dictionary.pdf_dict_put_array(mupdf.pdf_new_name("Contents"), len(streams))
    for number in streams:
        contents.pdf_array_push(mupdf.pdf_new_indirect(pdf, number, 0))
    resources = dictionary.pdf_dict_gets_inheritable("Resources")
    if not resources.pdf_is_dict():
        resources = dictionary.pdf_dict_put_dict(mupdf.pdf_new_name("Resources"), 1)
    for name, number in fonts.items():
        resources.pdf_dict_putp(f"Font/{name}", mupdf.pdf_new_indirect(pdf, number, 0))
