"""From BCP 47 tags to the names of Tesseract's language data."""

import re
from collections.abc import Collection
from typing import Final

from annotators.core.errors import InputError

_PAIRS: Final = """
as:asm bn:ben gu:guj hi:hin kn:kan ml:mal mr:mar ne:nep or:ori ory:ori pa:pan sa:san sd:snd si:sin ta:tam
te:tel ur:urd af:afr am:amh ar:ara az:aze az-cyrl:aze_cyrl be:bel bg:bul bo:bod br:bre bs:bos ca:cat co:cos
cs:ces cy:cym da:dan de:deu de-latf:frk dv:div dz:dzo el:ell en:eng eo:epo es:spa et:est eu:eus fa:fas fi:fin
fo:fao fr:fra fy:fry ga:gle gd:gla gl:glg he:heb hr:hrv ht:hat hu:hun hy:hye id:ind is:isl it:ita iu:iku
ja:jpn jv:jav ka:kat kk:kaz km:khm ko:kor ku:kmr ky:kir la:lat lb:ltz lo:lao lt:lit lv:lav mi:mri mk:mkd
mn:mon ms:msa mt:mlt my:mya nb:nor nl:nld nn:nor no:nor oc:oci pl:pol ps:pus pt:por qu:que ro:ron ru:rus
sk:slk sl:slv sq:sqi sr:srp sr-latn:srp_latn su:sun sv:swe sw:swa tg:tgk th:tha ti:tir tl:fil to:ton tr:tur
tt:tat ug:uig uk:ukr uz:uzb uz-cyrl:uzb_cyrl vi:vie yi:yid yo:yor zh:chi_sim zh-hans:chi_sim zh-hant:chi_tra
zh-hk:chi_tra zh-mo:chi_tra zh-tw:chi_tra pa-arab:script/Arabic bho:script/Devanagari brx:script/Devanagari
doi:script/Devanagari kok:script/Devanagari mai:script/Devanagari
"""
_CODES: Final = dict(pair.split(":") for pair in _PAIRS.split())


def tesseract_codes(language: str, installed: Collection[str] = ()) -> tuple[str, ...]:
    """Of a tag, a code of Tesseract's own, or several joined by "+". English if there is none."""
    tags = re.findall(r"[^+,\s]+", language)
    return tuple(dict.fromkeys(_code(tag, installed) for tag in tags)) or ("eng",)


def _code(tag: str, installed: Collection[str]) -> str:
    known = {name.lower(): name for name in installed}
    parts = re.split("[-_]", tag.lower())
    code = known.get(tag.lower()) or _CODES.get("-".join(parts[:2])) or _CODES.get(parts[0])
    if code:
        # Debian keeps the data of whole scripts among the languages, and the others in a folder.
        return known.get(code.lower().removeprefix("script/"), code)
    if re.fullmatch(r"[a-z]{3}(_[a-z]+)*|script/\w+", tag, re.IGNORECASE):
        return tag if "/" in tag else tag.lower()
    if len(parts[0]) == 3 and parts[0].isalpha():
        return parts[0]
    raise InputError(f"Tesseract knows no language “{tag}”. Give a tag such as hi, ta or hi+en.")
