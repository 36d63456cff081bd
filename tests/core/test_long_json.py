import json
import random

import pytest

from annotators.core.errors import InputError
from annotators.core.files import long_json
from annotators.core.files.decoding import JsonFile
from annotators.core.files.tree import open_tree
from annotators.core.report import Report

_ODD = (
    '[1.5e3, 12345678901234567890123, -0, 1e999, NaN, "a\tb", "\\ud800", "é],", {"a": 1, "a": [2]}, [], null]'
)
_SET = {"info": {"v": 1.25}, "images": [{"id": n, "name": "ü" * n} for n in range(9)], "none": [], "n": 125}
_TEXTS = [
    json.dumps(_SET, indent=1, ensure_ascii=False),
    json.dumps(_SET),
    _ODD,
    f'{{"images":{_ODD}}} ',
    "{}",
]


def _seen(read):
    report = Report()
    try:
        parsed = read(report)
    except InputError as error:
        return str(error)
    value = parsed.value
    if not isinstance(value, dict):
        return repr(list(value) if long_json.is_list(value) else value), report.findings
    lists = {key: list(parsed.entries(key)) for key in value if long_json.is_list(value[key])}
    places = [parsed.place(key, at) for key, entries in lists.items() for at in range(len(entries))]
    return repr(value | lists), places, report.findings


@pytest.mark.parametrize("text", _TEXTS, ids=range(len(_TEXTS)))
def test_a_long_file_reads_as_a_short_one_however_it_is_saved_or_damaged(text, tmp_path, monkeypatch):
    monkeypatch.setattr(long_json, "_LONG_BYTES", 0)
    chance, file, plain = random.Random(1), tmp_path / "a.json", text.encode()
    saved = [
        plain,
        text.replace("\n", "\r\n").encode("utf-8-sig"),
        text.encode("utf-16"),
        text.encode("cp1252"),
    ]
    for _ in range(120):
        at = chance.randrange(len(plain))
        saved.append(plain[:at] + chance.choice([b"", b",", b"]", b"}", b"\r", b":", b"7"]) + plain[at + 1 :])
    streamed = 0
    for data in saved:
        monkeypatch.setattr(long_json, "_CHUNK", chance.randint(1, 40))
        file.write_bytes(data)
        with open_tree(file, Report()) as tree:
            expected = _seen(lambda report: JsonFile(tree.read("a.json"), "a.json", report))
            assert _seen(lambda report: long_json.read_json(tree, "a.json", report)) == expected, data
            if not isinstance(expected, str):
                streamed += type(long_json.read_json(tree, "a.json", Report())) is not JsonFile
    assert streamed >= 2 or text == "{}"
