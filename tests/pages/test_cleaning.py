import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from tests.pages.builders import HEADING, TEXT, picture, prose_image, prose_page, read_image, texts
from tocstream.pages.columns import find_columns
from tocstream.pages.files import PageFile
from tocstream.pages.images import open_master, render_page


def transparent(image):
    black = Image.new("RGBA", image.size, "black")
    black.putalpha(ImageOps.invert(image))
    return black


def deep(factor):
    return lambda image: Image.fromarray(np.asarray(image).astype(np.uint16) * factor)


def bilevel(image):
    return image.convert("1", dither=Image.Dither.NONE)


def in_mode(mode):
    return lambda image: image.convert(mode)


WAYS_TO_SAVE = {
    "g4.tif": (bilevel, {"compression": "group4"}),
    "lzw.TIF": (in_mode("RGB"), {"compression": "tiff_lzw"}),
    "16 bits.png": (deep(257), {}),
    "12 bits in 16.tif": (deep(16), {}),
    "float.tif": (lambda image: Image.fromarray(np.asarray(image) / np.float32(255)), {}),
    "cmyk.jpg": (in_mode("CMYK"), {}),
    "palette.png": (in_mode("P"), {}),
    "transparent.png": (transparent, {}),
    "transparent.webp": (transparent, {}),
    "page.jp2": (in_mode("L"), {}),
    "écran à 72.jpg": (in_mode("L"), {"dpi": (72, 72)}),
    "wrong tag.png": (in_mode("L"), {"dpi": (2400, 2400)}),
    "no suffix": (in_mode("L"), {"format": "PNG"}),
}


@pytest.mark.parametrize("name", WAYS_TO_SAVE)
def test_a_page_reads_the_same_however_it_was_saved(tmp_path, name):
    convert, options = WAYS_TO_SAVE[name]
    assert texts(read_image(convert(prose_image(300)), tmp_path, name, **options)) == TEXT


@pytest.mark.parametrize("dpi", [150, 600])
def test_text_and_type_size_do_not_depend_on_the_resolution(tmp_path, dpi):
    layout = read_image(prose_image(dpi), tmp_path, dpi=(dpi, dpi))
    assert texts(layout) == TEXT
    assert [line.spans[0].size for line in layout.lines] == pytest.approx([16, *[11] * 4], rel=0.1)


def test_a_fax_with_two_resolutions_is_stretched_back(tmp_path):
    image = prose_image(300)
    layout = read_image(image.resize((image.width, image.height // 2)), tmp_path, dpi=(300, 150))
    assert texts(layout) == TEXT
    assert (layout.width, layout.height) == pytest.approx((260, 300), abs=1)


@pytest.mark.parametrize("name", ["page.jpg", "page.tif"])
def test_an_exif_orientation_is_obeyed(tmp_path, name):
    exif = Image.Exif()
    exif[0x0112] = 6
    layout = read_image(prose_image().rotate(90, expand=True), tmp_path, name, exif=exif)
    assert texts(layout) == TEXT
    assert layout.master_size == open_master(PageFile(tmp_path / name)).size == prose_image().size


@pytest.mark.parametrize("degrees", [90, 180, 270, 4, -7, 93, 178])
def test_a_turned_page_is_read_upright_and_its_boxes_map_back_to_the_master(tmp_path, degrees):
    image = prose_image().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    layout = read_image(image, tmp_path, dpi=(200, 200))
    assert texts(layout) == TEXT
    assert layout.quality.skew == pytest.approx(45 - (degrees + 45) % 90, abs=0.3)

    upright = render_page(PageFile(tmp_path / "page.png"), layout, round(layout.width * 2))
    printed = upright.point(lambda shade: 255 * (shade < 160)).getbbox()
    boxes = np.array([line.box for line in layout.lines]) * 2
    assert printed == pytest.approx([*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)], abs=3)


def test_a_shadow_and_a_black_border_cost_no_text(tmp_path):
    shadow = np.linspace(0.4, 0.95, prose_image().width)
    image = Image.fromarray((np.asarray(prose_image()) * shadow).astype(np.uint8))
    assert texts(read_image(ImageOps.expand(image, (70, 20, 5, 50), fill=10), tmp_path)) == TEXT


def test_light_print_on_a_dark_band_is_read(tmp_path):
    image = prose_image().copy()
    band = (0, 110, image.width, 195)
    image.paste(ImageOps.invert(image.crop(band)), band)
    assert texts(read_image(image, tmp_path)) == TEXT


def test_light_print_on_a_dark_page_is_read(tmp_path):
    assert texts(read_image(ImageOps.invert(prose_image()), tmp_path)) == TEXT


def test_a_spread_is_read_one_page_after_the_other(tmp_path):
    other = ["Grain that is damp will clog the stones,", "so spread it on the floor of the loft."]
    width, height = prose_image().size
    spread = Image.new("L", (2 * width, height))
    spread.paste(prose_image())
    spread.paste(picture(prose_page(other)), (width, 0))
    ImageDraw.Draw(spread).line([(width, 0), (width, height)], fill=40, width=9)
    layout = read_image(spread, tmp_path)
    assert texts(layout) == [*TEXT, HEADING, *other]
    assert layout.gutter == pytest.approx(layout.width / 2, rel=0.1)


@pytest.mark.parametrize("size", [(1, 1), (3000, 2), (700, 900)])
@pytest.mark.parametrize("shade", [0, 230])
def test_a_blank_grainy_image_gives_an_empty_page(tmp_path, size, shade):
    grain = np.random.default_rng(0).integers(0, 12, size[::-1], np.uint8)
    layout = read_image(Image.fromarray(grain + shade), tmp_path)
    assert layout.lines == []
    assert layout.quality.sharpness is None


def test_quality_falls_with_blur_and_fading_but_not_with_other_words(tmp_path):
    def quality(image):
        return read_image(image, tmp_path).quality

    good = quality(prose_image())
    other = quality(picture(prose_page(["ANOTHER TEXT ALTOGETHER, 1234567"] * 6)))
    assert (other.sharpness, other.contrast) == pytest.approx(
        (good.sharpness, good.contrast), rel=0.15
    )
    assert (
        quality(prose_image().filter(ImageFilter.GaussianBlur(1.5))).sharpness
        < 0.6 * good.sharpness
    )
    faded = quality(prose_image().point(lambda shade: 150 + shade * 0.4))
    assert faded.contrast < 0.6 * good.contrast
    assert faded.sharpness == pytest.approx(good.sharpness, rel=0.15)


def clouds(size):
    shades = np.random.default_rng(0).integers(40, 256, (12, 12), np.uint8)
    return Image.fromarray(shades).resize(size, Image.Resampling.BICUBIC)


def test_a_picture_gives_an_empty_page(tmp_path):
    assert read_image(clouds((600, 800)), tmp_path).lines == []


def test_text_is_read_above_a_dithered_picture(tmp_path):
    image = Image.new("L", (1100, 1800), 255)
    image.paste(prose_image(300))
    image.paste(clouds((800, 700)), (130, 900))
    assert texts(read_image(image.convert("1"), tmp_path)) == TEXT


@given(st.lists(st.tuples(*[st.integers(0, 900)] * 2, *[st.integers(1, 90)] * 2), max_size=150))
def test_columns_hold_each_letter_once_wherever_the_letters_stand(boxes):
    letters = np.array([(x, y, x + w, y + h) for x, y, w, h in boxes], np.int32).reshape(-1, 4)
    parts = [part for column in find_columns(letters, 10.0) for part in column]
    assert sorted(box for part in parts for box in part.tolist()) == sorted(letters.tolist())
    assert all(map(len, parts))


def test_a_dithered_page_counts_as_sharp_like_any_bilevel_one(tmp_path):
    shaded = picture(prose_page(width=420, height=460), 300).point(lambda shade: 0.9 * shade)
    quality = read_image(shaded.convert("1"), tmp_path).quality
    assert (quality.sharpness, quality.contrast) == (1, 1)
