"""How PAGE, ALTO and hOCR name languages, scripts, directions and kinds of region."""

import re
from typing import Final

# The BCP 47 tag, the three-letter codes that Tesseract and libraries use, and PAGE's name.
_LANGUAGES: Final = [
    entry.split()
    for entry in re.split(
        ", ",
        "af afr Afrikaans, am amh Amharic, ar ara Arabic, as asm Assamese, az aze Azerbaijani, "
        "be bel Belarusian, bg bul Bulgarian, bn ben Bengali, bo bod tib Tibetan, br bre Breton, "
        "bs bos Bosnian, ca cat Catalan, cs ces cze Czech, cy cym wel Welsh, da dan Danish, "
        "de deu ger frk German, dv div Divehi, dz dzo Dzongkha, el ell gre Greek, en eng English, "
        "eo epo Esperanto, es spa Spanish, et est Estonian, eu eus baq Basque, fa fas per Persian, "
        "fi fin Finnish, fr fra fre French, ga gle Irish, gl glg Galician, gu guj Gujarati, "
        "he heb Hebrew, hi hin Hindi, hr hrv Croatian, hu hun Hungarian, hy hye arm Armenian, "
        "id ind Indonesian, is isl ice Icelandic, it ita Italian, ja jpn Japanese, jv jav Javanese, "
        "ka kat geo Georgian, kk kaz Kazakh, km khm Khmer, kn kan Kannada, ko kor Korean, "
        "ks kas Kashmiri, ku kur Kurdish, la lat Latin, lo lao Lao, lt lit Lithuanian, lv lav Latvian, "
        "mk mkd mac Macedonian, ml mal Malayalam, mn mon Mongolian, mr mar Marathi, ms msa Malay, "
        "mt mlt Maltese, my mya bur Burmese, ne nep Nepali, nl nld dut Dutch, no nor Norwegian, "
        "oc oci Occitan, or ori Oriya, pa Panjabi, pa pan Punjabi, pi pli Pāli, pl pol Polish, "
        "ps pus Pashto, pt por Portuguese, ro ron rum Romanian, ru rus Russian, sa san Sanskrit, "
        "sd snd Sindhi, si sin Sinhala, sk slk slo Slovak, sl slv Slovene, sq sqi alb Albanian, "
        "sr srp Serbian, sv swe Swedish, sw swa Swahili, ta tam Tamil, te tel Telugu, th tha Thai, "
        "ti tir Tigrinya, tl tgl Tagalog, tr tur Turkish, ug uig Uighur, uk ukr Ukrainian, ur urd Urdu, "
        "uz uzb Uzbek, vi vie Vietnamese, yi yid Yiddish, yo yor Yoruba, zh zho chi Chinese, zu zul Zulu",
    )
]
_TAGS: Final = {name.lower(): names[0] for names in _LANGUAGES for name in names}
_TAG: Final = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*")
LANGUAGE_NAMES: Final = {names[0]: names[-1] for names in _LANGUAGES}

# By ISO 15924 code. Since 2016 PAGE writes both, as in "Latn - Latin".
SCRIPT_NAMES: Final = {
    "Arab": "Arabic",
    "Beng": "Bengali",
    "Cyrl": "Cyrillic",
    "Deva": "Devanagari (Nagari)",
    "Ethi": "Ethiopic",
    "Grek": "Greek",
    "Gujr": "Gujarati",
    "Guru": "Gurmukhi",
    "Hebr": "Hebrew",
    "Hans": "Han (Simplified variant)",
    "Hant": "Han (Traditional variant)",
    "Knda": "Kannada",
    "Latf": "Latin (Fraktur variant)",
    "Latn": "Latin",
    "Mlym": "Malayalam",
    "Orya": "Oriya",
    "Sinh": "Sinhala",
    "Taml": "Tamil",
    "Telu": "Telugu",
    "Thai": "Thai",
}
_OLD_SCRIPTS: Final = {name: code for code, name in SCRIPT_NAMES.items()} | {
    "Devangari": "Deva",
    "Devanagari": "Deva",
    "Chinese-simplified": "Hans",
    "Chinese-traditional": "Hant",
}

DIRECTIONS: Final = {"ltr": "left-to-right", "rtl": "right-to-left", "ttb": "top-to-bottom"}

# The label of each of PAGE's regions that is not text.
REGIONS: Final = {
    re.sub("(?<=.)(?=[A-Z])", " ", kind).lower(): f"{kind}Region"
    for kind in (
        *("Image", "LineDrawing", "Graphic", "Table", "Chart", "Map", "Separator", "Maths", "Chem"),
        *("Music", "Advert", "Noise", "Unknown"),
    )
}


def is_language_tag(text: str) -> bool:
    return bool(_TAG.fullmatch(text))


def language_tag(stated: str) -> str:
    """Gives "hi" for "Hindi" or "hin", and nothing for what names no known language."""
    stated = stated.strip()
    first = re.split("[_+]", stated)[0]
    return _TAGS.get(first.lower()) or (first if is_language_tag(first) else "")


def script_code(stated: str) -> str:
    return _OLD_SCRIPTS.get(stated) or stated.partition(" - ")[0]
