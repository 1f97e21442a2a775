"""`mets.xml`: the pages, the tree of entries, and the links between the two."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from lxml import etree

from tocstream.exports.characters import one_line
from tocstream.exports.formats import FORMATS, ExportOptions
from tocstream.exports.masters import name_masters
from tocstream.exports.names import page_file_name
from tocstream.exports.tree import Node, nest
from tocstream.pipeline.finished import Book

METS = "http://www.loc.gov/METS/"
XLINK = "http://www.w3.org/1999/xlink"
XSI = "http://www.w3.org/2001/XMLSchema-instance"
SCHEMA = "http://www.loc.gov/standards/mets/version1121/mets.xsd"

Element = etree._Element


def write(book: Book, path: Path, options: ExportOptions) -> None:
    record = book.record
    root = etree.Element(f"{{{METS}}}mets", nsmap={"mets": METS, "xlink": XLINK, "xsi": XSI})
    root.set(f"{{{XSI}}}schemaLocation", f"{METS} {SCHEMA}")
    root.set("OBJID", one_line(record.book_id))
    agent = _add(_add(root, "metsHdr"), "agent", ROLE="CREATOR", TYPE="OTHER", OTHERTYPE="SOFTWARE")
    _add(agent, "name").text = "tocstream"

    files = _add(root, "fileSec")
    groups = {"MASTER": [(name.href, name.media_type) for name in name_masters(book)]}
    alto = FORMATS["alto"].file_name
    if path.with_name(alto).is_dir():
        hrefs = (f"{alto}/{page_file_name(page.page)}" for page in record.pages)
        groups["FULLTEXT"] = [(href, "text/xml") for href in hrefs]
    for use, locations in groups.items():
        group = _add(files, "fileGrp", USE=use)
        for page, (href, media_type) in zip(record.pages, locations, strict=True):
            file = _add(group, "file", ID=_id(use, page.page), MIMETYPE=media_type)
            _add(file, "FLocat", LOCTYPE="URL").set(f"{{{XLINK}}}href", href)

    logical = _add(root, "structMap", TYPE="LOGICAL")
    volume = _add(logical, "div", ID=_id("LOG", 0), TYPE="monograph", LABEL=record.book_id)
    links = [(_id("LOG", 0), 0), *_add_entries(volume, nest(record.entries), count(1))]

    physical = _add(root, "structMap", TYPE="PHYSICAL")
    sequence = _add(physical, "div", ID=_id("PHYS", 0), TYPE="physSequence")
    for page in record.pages:
        name, order = _id("PHYS", page.page), str(page.page)
        div = _add(sequence, "div", ID=name, TYPE="page", ORDER=order, ORDERLABEL=page.label)
        for use in groups:
            _add(div, "fptr", FILEID=_id(use, page.page))

    struct_link = _add(root, "structLink")
    for name, number in links:
        link = _add(struct_link, "smLink")
        link.set(f"{{{XLINK}}}from", name)
        link.set(f"{{{XLINK}}}to", _id("PHYS", number))
    path.write_bytes(
        etree.tostring(root, xml_declaration=True, encoding="UTF-8", pretty_print=True)
    )


def _add_entries(
    parent: Element, nodes: list[Node], serials: Iterator[int]
) -> Iterator[tuple[str, int]]:
    """Add a division for each entry, and yield its id with each of its pages."""
    for order, node in enumerate(nodes, 1):
        entry, name = node.entry, _id("LOG", next(serials))
        div = _add(
            parent,
            "div",
            ID=name,
            TYPE="chapter" if entry.level == 1 else "section",
            ORDER=str(order),
            ORDERLABEL=entry.number,
            LABEL=entry.title,
        )
        yield from ((name, page) for page in node.pages)
        yield from _add_entries(div, node.children, serials)


def _add(parent: Element, tag: str, **attributes: str | None) -> Element:
    given = {key: one_line(value) for key, value in attributes.items() if value}
    return etree.SubElement(parent, f"{{{METS}}}{tag}", given)


def _id(kind: str, number: int) -> str:
    return f"{kind}_{number:04}"
