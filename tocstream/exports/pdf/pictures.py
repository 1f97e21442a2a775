"""A page image as a PDF image. Its coded data is reused where PDF has the same compression."""

import io
import struct
from dataclasses import dataclass, replace
from typing import IO, cast

from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from tocstream.pages.decode import IMAGE_FORMATS, decoding, open_bytes
from tocstream.pages.files import PageFile
from tocstream.pages.images import open_master
from tocstream.schemas.layout import Affine

SPACES = {"1": "/DeviceGray", "L": "/DeviceGray", "RGB": "/DeviceRGB", "CMYK": "/DeviceCMYK"}
PROFILE_CHANNELS = {b"GRAY": 1, b"RGB ": 3, b"CMYK": 4}
PNG_RGB, PNG_PALETTE = 2, 3
WHITE_IS_ZERO = 0
ORIENTATIONS: dict[int, Affine] = {
    1: (1, 0, 0, 1, 0, 0),
    2: (-1, 0, 0, 1, 1, 0),
    3: (-1, 0, 0, -1, 1, 1),
    4: (1, 0, 0, -1, 0, 1),
    5: (0, -1, -1, 0, 1, 1),
    6: (0, -1, 1, 0, 0, 1),
    7: (0, 1, 1, 0, 0, 0),
    8: (0, 1, -1, 0, 1, 0),
}
"""How each EXIF orientation turns or mirrors PDF's unit square."""


@dataclass(frozen=True)
class Picture:
    """`keys` are those of the image's dictionary, apart from its size and colour space."""

    data: bytes
    size: tuple[int, int]
    keys: str
    space: str = ""
    profile: bytes = b""
    orientation: Affine = ORIENTATIONS[1]

    @property
    def profile_channels(self) -> int | None:
        """None unless there is an ICC profile that fits the colour space."""
        channels = PROFILE_CHANNELS.get(self.profile[16:20])
        spaces = {1: SPACES["L"], 3: SPACES["RGB"], 4: SPACES["CMYK"]}
        return channels if channels and spaces[channels] == self.space else None

    @property
    def shown_size(self) -> tuple[int, int]:
        return self.size if self.orientation[0] else self.size[::-1]


def load_picture(file: PageFile) -> Picture:
    """The pixels of a page that is known to decode, never coded with loss a second time."""
    with decoding("image"), open_bytes(file.path, file.member) as stream:
        image = Image.open(stream, formats=IMAGE_FORMATS)
        if picture := _reuse(image):
            return replace(picture, profile=image.info.get("icc_profile") or b"")
    master = open_master(file)
    profile = master.info.get("icc_profile") or b""
    return replace(_recode(master), profile=profile)


def _reuse(image: Image.Image) -> Picture | None:
    if image.has_transparency_data:
        return None
    stream = cast(IO[bytes], image.fp)
    if isinstance(image, TiffImagePlugin.TiffImageFile):
        return _group4(image, stream)
    if image.format == "PNG":
        return _png(_read(stream))
    if image.format in ("JPEG", "MPO"):
        is_adobe_cmyk = image.mode == "CMYK" and "adobe" in image.info
        inverted = "/Decode[1 0 1 0 1 0 1 0]" if is_adobe_cmyk else ""
        return Picture(
            _read(stream),
            image.size,
            f"/Filter/DCTDecode/BitsPerComponent 8{inverted}",
            SPACES[image.mode],
            orientation=ORIENTATIONS.get(image.getexif().get(Tag.Orientation, 1), ORIENTATIONS[1]),
        )
    if image.format == "JPEG2000":
        # A JP2 file names its own colour space; a bare code stream does not.
        space = SPACES.get(image.mode, "") if getattr(image, "codec", "") == "j2k" else ""
        return Picture(_read(stream), image.size, "/Filter/JPXDecode", space)
    return None


def _recode(image: Image.Image) -> Picture:
    coded = io.BytesIO()
    image.info = {}
    if image.mode == "1":
        # A fresh image: Pillow copies the tags of one that came from a TIFF.
        image.copy().save(coded, "TIFF", compression="group4", strip_size=2**31 - 1)
    else:
        image.save(coded, "PNG", compress_level=1)
    with decoding("image"):  # which keeps Pillow from warning of a large one
        picture = _reuse(Image.open(coded))
    assert picture is not None
    return picture


def _group4(image: TiffImagePlugin.TiffImageFile, stream: IO[bytes]) -> Picture | None:
    """Each strip is coded on its own, so only a file of one frame and one strip is reused."""
    tags = image.tag_v2
    is_usual = tags.get(Tag.FillOrder, 1) == tags.get(Tag.Orientation, 1) == 1
    strips = tags.get(Tag.StripOffsets, ())
    if image.info.get("compression") != "group4" or tags.next or len(strips) != 1 or not is_usual:
        return None
    stream.seek(strips[0])
    inverted = tags.get(Tag.PhotometricInterpretation, WHITE_IS_ZERO) != WHITE_IS_ZERO
    return Picture(
        stream.read(tags.get(Tag.StripByteCounts, (-1,))[0]),
        image.size,
        f"/Filter/CCITTFaxDecode/BitsPerComponent 1/DecodeParms<</K -1/Columns {image.width}"
        f"/Rows {image.height}/BlackIs1 {str(inverted).lower()}>>",
        SPACES["1"],
    )


def _png(data: bytes) -> Picture | None:
    """PDF's deflate filter knows PNG's row predictors, but not its interlacing."""
    chunks: dict[bytes, list[bytes]] = {}
    offset = 8
    while offset + 8 <= len(data) and b"IEND" not in chunks:
        length, kind = struct.unpack_from(">I4s", data, offset)
        chunks.setdefault(kind, []).append(data[offset + 8 : offset + 8 + length])
        offset += length + 12
    width, height, bits, color, _, _, interlaced = struct.unpack(">IIBBBBB", chunks[b"IHDR"][0])
    if interlaced or b"eXIf" in chunks or b"IEND" not in chunks:
        return None
    space = SPACES["RGB" if color == PNG_RGB else "L"]
    if color == PNG_PALETTE:
        palette = chunks[b"PLTE"][0]
        space = f"[/Indexed/DeviceRGB {len(palette) // 3 - 1}<{palette.hex()}>]"
    return Picture(
        b"".join(chunks[b"IDAT"]),
        (width, height),
        f"/Filter/FlateDecode/BitsPerComponent {bits}/DecodeParms<</Predictor 15/Columns {width}"
        f"/Colors {3 if color == PNG_RGB else 1}/BitsPerComponent {bits}>>",
        space,
    )


def _read(stream: IO[bytes]) -> bytes:
    stream.seek(0)
    return stream.read()
