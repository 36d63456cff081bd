"""The languages that are known by name, for the formats and for Tesseract."""

import re
from typing import Final

# The BCP 47 tag, the code of ISO 639-2, other names in use, and last PAGE's name.
_TABLE: Final = """
af afr Afrikaans, am amh Amharic, ar ara Arabic, as asm Assamese, az aze Azerbaijani, be bel Belarusian,
bg bul Bulgarian, bn ben Bengali, bo bod tib Tibetan, br bre Breton, bs bos Bosnian, ca cat Catalan,
co cos Corsican, cs ces cze Czech, cy cym wel Welsh, da dan Danish, de deu ger frk German, dv div Divehi,
dz dzo Dzongkha, el ell gre Greek, en eng English, eo epo Esperanto, es spa Spanish, et est Estonian,
eu eus baq Basque, fa fas per Persian, fi fin Finnish, fo fao Faroese, fr fra fre French,
fy fry Western_Frisian, ga gle Irish, gd gla Gaelic, gl glg Galician, gu guj Gujarati, he heb Hebrew,
hi hin Hindi, hr hrv Croatian, ht hat Haitian, hu hun Hungarian, hy hye arm Armenian, id ind Indonesian,
is isl ice Icelandic, it ita Italian, iu iku Inuktitut, ja jpn Japanese, jv jav Javanese,
ka kat geo Georgian, kk kaz Kazakh, km khm Khmer, kn kan Kannada, ko kor Korean, ks kas Kashmiri,
ku kur Kurdish, ky kir Kyrgyz, la lat Latin, lb ltz Luxembourgish, lo lao Lao, lt lit Lithuanian,
lv lav Latvian, mi mri Māori, mk mkd mac Macedonian, ml mal Malayalam, mn mon Mongolian, mr mar Marathi,
ms msa Malay, mt mlt Maltese, my mya bur Burmese, nb nob Norwegian_Bokmål, ne nep Nepali, nl nld dut Dutch,
nn nno Norwegian_Nynorsk, no nor Norwegian, oc oci Occitan, or ori Oriya, pa pan Panjabi Punjabi,
pi pli Pāli, pl pol Polish, ps pus Pashto, pt por Portuguese, qu que Quechua, ro ron rum Romanian,
ru rus Russian, sa san Sanskrit, sd snd Sindhi, si sin Sinhala, sk slk slo Slovak, sl slv Slovene,
sq sqi alb Albanian, sr srp Serbian, su sun Sundanese, sv swe Swedish, sw swa Swahili, ta tam Tamil,
te tel Telugu, tg tgk Tajik, th tha Thai, ti tir Tigrinya, tl tgl Tagalog, to ton Tonga, tr tur Turkish,
tt tat Tatar, ug uig Uighur, uk ukr Ukrainian, ur urd Urdu, uz uzb Uzbek, vi vie Vietnamese, yi yid Yiddish,
yo yor Yoruba, zh zho chi Chinese, zu zul Zulu
"""
_ROWS: Final = [[name.replace("_", " ") for name in entry.split()] for entry in _TABLE.split(",")]

TAG_BY_NAME: Final = {name.lower(): names[0] for names in _ROWS for name in names}
THREE_LETTER_CODES: Final = {names[0]: names[1] for names in _ROWS}
LANGUAGE_NAMES: Final = {names[0]: names[-1] for names in _ROWS}


def main_tag(language: str) -> str:
    """Gives "hi-IN" for "hi-IN+en"."""
    return language.partition("+")[0].strip()


def main_language(language: str) -> str:
    """Gives "hi" for "hi-IN+en", and for "hin"."""
    code = re.split("[-_]", main_tag(language))[0].lower()
    return TAG_BY_NAME.get(code, code)
