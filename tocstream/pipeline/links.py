"""What follows from the order and levels of a record's entries: parents, ends and sections."""

from msgspec.structs import replace

from tocstream.schemas.record import Entry, Record


def cut_depth(record: Record, depth: int | None) -> Record:
    if depth is None:
        return record
    return link_entries(replace(record, entries=[e for e in record.entries if e.level <= depth]))


def link_entries(record: Record) -> Record:
    """Fill in each entry's parent and last page, and the section in force at each page's foot."""
    entries = [replace(entry, end_page=None) for entry in record.entries]
    ancestors: list[Entry] = []
    unended: list[Entry] = []
    for entry in entries:
        ancestors = [above for above in ancestors if above.level < entry.level]
        entry.parent = ancestors[-1].id if ancestors else None
        ancestors.append(entry)
        if entry.page is not None:
            # An entry without a page has still ended those before it: here, at the latest.
            still_open = {above.id for above in ancestors}
            for ended in unended:
                if ended.id not in still_open:
                    ended.end_page = max(ended.page or 1, entry.page - entry.opens_page)
            unended = [above for above in ancestors if above.page is not None]
    for entry in unended:
        entry.end_page = record.page_count
    last_on_page = {entry.page: entry.id for entry in entries}
    pages, section = [], None
    for page in record.pages:
        section = last_on_page.get(page.page, section)
        pages.append(replace(page, section=section))
    return replace(record, entries=entries, pages=pages)
