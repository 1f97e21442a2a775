"""A PDF that holds a book's images and no page yet, written as the images come.

MuPDF keeps all that is new in memory until it saves, and reads the whole file at each save. So the
images are written here, and MuPDF appends the pages in one save.
"""

from dataclasses import dataclass
from typing import IO

from tocstream.exports.pdf.pictures import Picture
from tocstream.pages.limits import check_limit
from tocstream.schemas.layout import Affine

MAX_IMAGE_BYTES = 9 * 10**9
"""Of all the images. A PDF's table of objects has ten digits for an offset."""


@dataclass(frozen=True)
class StoredPicture:
    """The number of an image's object, and how it is shown."""

    number: int
    shown_size: tuple[int, int]
    orientation: Affine


class Album:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._offsets: list[int] = []
        self._profiles: dict[bytes, int] = {}
        file.write(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")
        self._add_object(b"<</Type/Catalog/Pages 2 0 R>>")
        self._add_object(b"<</Type/Pages/Count 0/Kids[]>>")

    def add(self, picture: Picture) -> StoredPicture:
        check_limit(self._file.tell() + len(picture.data), MAX_IMAGE_BYTES, "bytes in one PDF")
        space, profile = picture.space, picture.profile
        if channels := picture.profile_channels:
            if profile not in self._profiles:
                self._profiles[profile] = self._add_stream(profile, f"/N {channels}")
            space = f"[/ICCBased {self._profiles[profile]} 0 R]"
        keys = f"/Type/XObject/Subtype/Image/Width {picture.size[0]}/Height {picture.size[1]}"
        keys += picture.keys + (space and f"/ColorSpace {space}")
        number = self._add_stream(picture.data, keys)
        return StoredPicture(number, picture.shown_size, picture.orientation)

    def finish(self) -> None:
        start, size = self._file.tell(), len(self._offsets) + 1
        self._file.write(b"xref\n0 %d\n0000000000 65535 f \n" % size)
        self._file.writelines(b"%010d 00000 n \n" % offset for offset in self._offsets)
        self._file.write(b"trailer\n<</Size %d/Root 1 0 R>>\n" % size)
        self._file.write(b"startxref\n%d\n%%%%EOF\n" % start)

    def _add_stream(self, data: bytes, keys: str) -> int:
        head = f"<<{keys}/Length {len(data)}>>\nstream\n"
        return self._add_object(head.encode(), data, b"\nendstream")

    def _add_object(self, *source: bytes) -> int:
        self._offsets.append(self._file.tell())
        self._file.writelines([b"%d 0 obj\n" % len(self._offsets), *source, b"\nendobj\n"])
        return len(self._offsets)
