"""Gather fonts and text for pre-training from Debian 12's packages, without installing them.

    python -m training.reader.sources CORPUS PACKAGES SOURCES

PACKAGES is where the packages are unpacked; they are downloaded if it does not exist.
"""

import argparse
import gzip
import random
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

FONT_PACKAGES = """adf-accanthis adf-baskervald adf-berenis adf-romande adf-tribun aksharyogini2
blankenburg cardo crosextra-caladea crosextra-carlito dejavu-core
deva-extra ebgaramond fanwood gargi gnutypewriter goudybookletter liberation
lindenhill linuxlibertine lmodern lohit-deva lohit-mlym nakula noto-core rit-sundar sahadeva
samyak-deva samyak-mlym sarai sil-annapurna smc-chilanka smc-dyuthi smc-gayathri smc-karumbi
smc-keraleeyam smc-manjari smc-raghumalayalamsans smc-uroob stix texgyre"""
OTHER_PACKAGES = """texlive-fonts-extra fortunes fortunes-min fortunes-de fortunes-es fortunes-it
fortunes-br fortunes-pl fortunes-cs debian-reference-en debian-reference-fr wbritish wfrench
wngerman wspanish tesseract-ocr-fra tesseract-ocr-mal tesseract-ocr-san tesseract-ocr-hin"""

FONTS = {
    "old": r"""IMFe(EN|FL)(rm|it)|EBGaramond(08|12)-(Regular|Italic)\.otf|Cardo|Fanwood|LindenHill
        |GoudyBook|Coelacanth(Italic|Bold)?\.|LibreCaslon|fbb-|Baskervaldx|BaskervilleF
        |GaramondLibre-(Regular|Italic)|Ibarra\w*-(Regular|Italic)|QTCaslan(-|\.)|QTGaromand
        |QTBasker|QTOldGoudy
        |Cochineal-(Roman|Italic)|ETbb-(Regular|Italic)
        |OldStandard.*otf|Theano.*Regular""",
    "roman": r"""texgyre(termes|schola|bonum|pagella)-|lmroman(7|10|12)-(regular|italic|bold)\.
        |LibreBodoni|QTBodini(-|\.)|QTSchoolC|QTBookmann|QTAgate|LinLibertine_R(I|B)?\.otf|GFSDidot[^_]
        |GFSBodoni|STIXGeneral-|XCharter-(Roman|Italic|Bold)\.|Erewhon-(Regular|Italic|Bold)\.
        |(Berenis|Romande|Tribun|Accanthis|Baskervald)ADF(Pro|Std)-(Regular|Italic|Bold)\.
        |PlayfairDisplay-(Regular|Italic|Black)\.|LiberationSerif-(Regular|Italic)
        |Domitian-(Roman|It)|LibreBaskerville|CrimsonPro-(Regular|Italic)\.
        |SourceSerifPro-(Regular|Bold)\.""",
    "sans": r"""texgyreheros-|texgyre(heroscn|adventor)-(regular|bold)\.|LiberationSans-|Carlito-
        |lmsans10-(reg|bold\.)|(SourceSansPro|Roboto|FiraSans)-(Light|Regular|Bold)\.
        |DejaVuSans(-Bold)?\.|(NotoSans|IBMPlexSans|Montserrat|GilliusADF)-(Regular|Bold)\.
        |LibreFranklin-(Regular|Black)\.|QTOptimum\.""",
    "typewriter": r"""texgyrecursor-(regular|bold)\.|lmmono10-(reg|ital)|GNUTypewriter
        |LiberationMono-(Regular|Bold)\.|DejaVuSansMono\.|QTLetterGoth\.
        |(SourceCodePro|Inconsolatazi4)-Regular\.""",
    "office": r"""LiberationSerif-|texgyretermes-|lmroman10-(regular|italic|bold)\.|DejaVuSerif\.
        |Caladea-(Regular|Bold)\.|texgyrepagella-regular|Arvo-Regular""",
    "fraktur": r"yfrak\.otf",
    "blackletter": r"""y(swab|goth)\.otf|QT(Fraktur|CloisteredMonk|LondonScroll)\.|Blankenburg""",
    "mathfraktur": r"(Euler-Math|LibertinusMath|STIXMath|STIXTwoMath|NotoSansMath).*\.[ot]tf",
    # Not Rachana, Meera or Anjali, nor Suruma and GNU FreeFont, which borrow their letters.
    "malayalam-old": r"(Manjari|Gayathri|Chilanka|Dyuthi|Keraleeyam|Karumbi|Uroob)-|RIT-Sundar",
    "malayalam-new": r"Noto(Sans|Serif)Malayalam-|(Lohit|Samyak)-Malayalam|RaghuMalayalam",
    "devanagari-old": r"chandas|nakula|sahadeva|Shobhika|AnnapurnaSIL|NotoSerifDevanagari-",
    "devanagari-new": r"""NotoSansDevanagari-|(Lohit|Samyak)-Devanagari|Sarai|Gargi|kalimati
        |samanata|Aksharyogini|Eczar-(Regular|SemiBold)""",
}
"""The start of the file names in each group of faces."""

FORTUNES = "usr/share/games/fortunes/"
TESSDATA = "usr/share/tesseract-ocr/5/tessdata/"
ENGLISH = "literature people politics wisdom science songs-poems work law education humorists art"
TEXTS = {
    "eng.prose": [FORTUNES + name for name in ENGLISH.split()],
    "technical.prose": ["usr/share/debian-reference/debian-reference.en.txt.gz"],
    "deu.prose": [FORTUNES + "de/zitate"],
    "fra.prose": ["usr/share/debian-reference/debian-reference.fr.txt.gz"],
    "other.prose": [FORTUNES + name for name in ("es/*s", "it/*a", "brasil", "pl/bajki", "cs/k*")],
    "eng.words": ["usr/share/dict/british-english"],
    "deu.words": ["usr/share/dict/ngerman"],
    "fra.words": ["usr/share/dict/french", TESSDATA + "fra.traineddata"],
    "other.words": ["usr/share/dict/spanish"],
    "mal.words": [TESSDATA + "mal.traineddata"],
    "san.words": [TESSDATA + "san.traineddata"],
    "hin.words": [TESSDATA + "hin.traineddata"],
}
MAX_WORDS_A_FILE = 250_000


def unpack_packages(folder: Path) -> None:
    names = [f"fonts-{name}" for name in FONT_PACKAGES.split()] + OTHER_PACKAGES.split()
    with tempfile.TemporaryDirectory() as downloads:
        subprocess.run(["apt-get", "download", *names], cwd=downloads, check=True)
        for package in Path(downloads).iterdir():
            subprocess.run(["dpkg", "-x", package, folder], check=True)


def read_words(path: Path) -> list[str]:
    """The words of a text file, or of the word list inside Tesseract's language data."""
    if path.suffix == ".traineddata":
        with tempfile.TemporaryDirectory() as folder:
            parts = [f"{folder}/x.{part}" for part in ("lstm-unicharset", "lstm-word-dawg", "txt")]
            for command in (
                ["combine_tessdata", "-u", path, f"{folder}/x."],
                ["dawg2wordlist", *parts],
            ):
                subprocess.run(command, check=True, capture_output=True)
            return read_words(Path(parts[-1]))
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    words = data.decode(errors="replace").split()
    return [word for word in words if re.search(r"[^\W_]", word) and "\ufffd" not in word]


def gather(corpus: Path, packages: Path, sources: Path) -> None:
    fonts = {path.name: path for path in sorted(packages.rglob("*.[ot]tf")) if path.exists()}
    for group, pattern in FONTS.items():
        (sources / group).mkdir(parents=True, exist_ok=True)
        for name, path in fonts.items():
            if re.match(pattern, name, re.VERBOSE):
                shutil.copy(path, sources / group)
    texts = {
        name: [path for pattern in patterns for path in sorted(packages.glob(pattern))]
        for name, patterns in TEXTS.items()
    } | {"mal.prose": sorted(corpus.glob("text/ml-*.txt"))}
    for name, paths in texts.items():
        words = [word for path in paths if path.suffix != ".dat" for word in read_words(path)]
        if name != "technical.prose":
            words = [word for word in words if not re.search("[/_@]", word)]
        if name.endswith(".words"):
            words = random.Random(0).sample(words, min(len(words), MAX_WORDS_A_FILE))
        (sources / f"{name}.gz").write_bytes(gzip.compress(" ".join(words).encode(), 4))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("corpus", "packages", "sources"):
        parser.add_argument(argument, type=Path)
    arguments = parser.parse_args()
    if not arguments.packages.exists():
        unpack_packages(arguments.packages)
    gather(arguments.corpus, arguments.packages, arguments.sources)
