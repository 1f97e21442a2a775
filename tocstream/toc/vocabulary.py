"""The words that name the parts of a book. Patterns that match folded text say so."""

import re
import unicodedata


def _any_of(words: str) -> str:
    return "|".join(words.split())


def _any_folded(words: str) -> str:
    return _any_of(unicodedata.normalize("NFKD", words))


DIVISIONS = {
    "part": "part partie teil parte book livre buch libro livro volume vol\\. tome band tomo act"
    " acte akt acto title titre título",
    "chapter": "chapter chap\\. chapitre kapitel capitel capítulo capitulo capitolo hoofdstuk"
    " letter lettre brief carta lecture lesson leçon lección canto chant gesang sermon unit",
    "appendix": "appendix annex annexe anhang anlage apéndice apendice anexo appendice schedule"
    " attachment exhibit supplement",
    "section": "section sect\\. abschnitt sección seccion scene scène szene escena § item article"
    " artikel artículo proposal",
    "note": "note nota step étape schritt paso",
}
"""The words that may stand before a heading's number, from the largest division down."""

DIVISION_OF = {
    word.replace("\\", ""): division
    for division, words in DIVISIONS.items()
    for word in words.split()
}
DIVISION_WORD = _any_of(" ".join(DIVISIONS.values()))

_COUNTS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
    " sixteen seventeen eighteen nineteen twenty",
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    "premier deuxième troisième quatrième cinquième sixième septième huitième neuvième dixième",
    "première seconde",
    "erste zweite dritte vierte fünfte sechste siebente achte neunte zehnte elfte zwölfte",
    "primero segundo tercero cuarto quinto sexto séptimo octavo noveno décimo",
    "primera segunda tercera cuarta quinta",
)
NUMBER_WORDS = {word: value for row in _COUNTS for value, word in enumerate(row.split(), 1)}

CONTENTS_TITLE = re.compile(
    "(?:{})(?:continued|contd|cont|suite|fortsetzung|page|of(?:the)?vol\\w*)?".format(
        _any_folded(
            "(?:brief|detailed|short|summary)?(?:tableof)?contents?(?:ataglance)? inhalts?"
            " inhalts(?:verzeichniss?|ubersicht) tabledesmatieres tabledeschapitres sommaire"
            " indice(?:general|decontenidos?)? (?:tablade)?contenidos? sumario sommario"
            " inhoud(?:sopgave)? содержание оглавление 目次 目录 目錄 목차 차례"
            " विषयसूची अनुक्रमणिका ഉള്ളടക്കം"
        )
    )
)
"""Matches the whole folded title of a contents page."""

INDEX_TITLE = re.compile("index|table|outline")
"""Folded titles that stand over contents only sometimes."""

OTHER_LIST_TITLE = re.compile(
    _any_folded(
        "(?:(?:list|table|index)of\\w{0,12}?)?(?:figures|tables|illustrations|plates|maps|listings)"
        "(?:and\\w+|continued)? listof(?:algorithms|examples|exhibits|boxes|equations)"
        " (?:abbildungs|tabellen)verzeichnis (?:table|liste)des(?:figures|tableaux|illustrations)"
        " (?:indice|lista)de(?:figuras|tablas|cuadros|ilustraciones) 図目次 表目次"
    )
)
"""Matches the whole folded title of a list that looks like contents."""

STANDARD_SECTION = re.compile(
    _any_of(
        "abstract introduction preface foreword prologue epilogue (?:executive)?summary background"
        " (?:materialsand)?methods? methodology results? discussion conclusions? relatedwork"
        " (?:conflicts?of|competing)interests? authors?(?:contributions?|details|information)"
        " funding abbreviations (?:data|code)availability(?:statement)? limitations"
        " overview glossary signatures? einleitung einfuhrung vorwort zusammenfassung fazit"
        " resume avantpropos introduccion prologo prefacio resumen conclusiones"
    )
)
OPENING_SECTION = re.compile(
    _any_of("abstract introduction einleitung resume resumen introduccion")
)
BACK_SECTION = re.compile(
    _any_of(
        "references bibliography literatur(?:verzeichnis)? bibliographie bibliografia referencias"
        " index appendi(?:x|ces) acknowledge?ments? remerciements danksagung agradecimientos"
    )
)
"""These three match whole folded titles that most documents of a kind share."""

GLOSSARY = re.compile(
    "(?:glossary|definitions|glossaire|glossar|glosario|definiciones)(?:of\\w*terms)?$"
)
"""Matches the end of a folded title."""

ASIDE = re.compile(
    _any_of(
        "note tip hint caution warning danger important notice attention hinweis tipp achtung"
        " warnung wichtig anmerkung vorsicht remarque astuce conseil avertissement nota sugerencia"
        " consejo aviso advertencia atencion precaucion importante"
        " keywords? indexterms ccsconcepts schlagworter motscles palabrasclave"
    )
)
"""Matches the whole folded label of a note or a list of keywords."""

CAPTION = re.compile(
    r"(?:{})\.?\s*(?:[A-Z]?[.\-–]?\d|(?-i:[IVX]+\b))".format(
        _any_of(
            "fig(?:ure|ura)? tab(?:le|leau|elle|la)? abb(?:ildung)? cuadro plate listing algorithm"
            " chart graph box example exemple illustration 図 表 图 그림 표"
        )
    ),
    re.IGNORECASE,
)
CONTINUED = re.compile(r"continued|cont['’]?d|\(cont\.?\)|\(suite\)|fortsetzung", re.IGNORECASE)
COLUMN_HEAD = re.compile(
    "(?:chap(?:ter)?|section|title|part)?(?:pages?|seite|pag(?:ina)?s?)?(?:no)?"
)
"""Matches the whole folded text of a row that only names the columns of the contents."""

SMALL_WORD = _any_of(
    "a an and as at by for from in of on or the to with de des du et la le les pour sur"
    " der die das für im mit und von zu zur del el en los para y"
)
OPEN_ENDING = re.compile(rf"(?:[,;:&/—–-]|\b(?:{SMALL_WORD}))$", re.IGNORECASE)
"""A row that ends like this goes on in the next."""

BYLINE = re.compile(r"(?:[Bb]y|BY|[Pp]ar|[Vv]on|[Pp]or)\s+(?=[A-ZÀ-Þ])")


def standard_kind(key: str) -> int:
    """2 for a folded title that stands apart from the chapters, 1 for another usual one, else 0."""
    if BACK_SECTION.fullmatch(key) or OTHER_LIST_TITLE.fullmatch(key):
        return 2
    return int(STANDARD_SECTION.fullmatch(key) is not None)
