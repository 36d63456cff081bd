"""A seeded mutation fuzzer for every reader. A fault is any exception but InputError, a hang or a blow-up.

python -m benchmarks.readers.fuzzing [--rounds 500] [--seed 0] [--keep FOLDER] [READER...]
"""

import argparse
import json
import re
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, Final

from lxml import etree

from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.domains import all_domains
from benchmarks.readers.saving import outcome
from benchmarks.readers.specimens import Files, is_text, put, specimens
from review.datasets.files import ReadRequest, convert, formats_of

_MOST_SECONDS: Final = 3
_MOST_GROWTH_KB: Final = 200_000
_NUMBERS: Final = (
    *("0", "-0", "-1", "1", "2", "0.5", "1e-320", "1e-9", "255", "65536", "999999999", "-999999999", "1e9"),
    *("2147483648", "1e308", "1e999", "NaN", "Infinity", "-inf", "1,5", "1_0", "0x10", "²", "٣", "9" * 5000),
)
_WORDS: Final = (
    *(
        "",
        " ",
        "\t",
        "\n",
        "\0",
        "\x1b",
        "\x85",
        "\u2028",
        "\ufeff",
        "\uffff",
        "İ",
        "😀",
        "\\ud800",
        "\\u0000",
    ),
    *(
        ".",
        "..",
        "../x.png",
        "/",
        "\\",
        "C:x",
        "#",
        "#2",
        "%",
        "%s",
        "{0}",
        '"',
        "'",
        ",",
        ";",
        ":",
        "*",
        "?",
    ),
    *("<", "&", "&#0;", "&#10;", "_xD800_", "_x0000_", "[", "]", "{", "}", "(", "null", "true", "x" * 5000),
)
_RUNS: Final = (*" \n\t0a.,;:/\\\"'<({[-_#é", "a/", "a ", "1 ", "1,", "<a ", "<!--", "../", ', "', "\\a")
_VALUES: Final[tuple[Any, ...]] = (
    *(None, True, 0, -1, 1.5, 10**9, 10**400, float("nan"), float("inf"), "", "x", "1", "\ud800", "\0"),
    *([], [[]], [None], [0], [[0, 0]], [0] * 4, [10**9] * 6, ["a", "b"], {}, {"": {}}, {"a": [1]}, [{}]),
    {"size": [20_000, 20_000], "counts": [0, 400_000_000]},
    json.loads("[" * 400 + "]" * 400),
)
_TOKEN: Final = re.compile(rb"-?[0-9]+(?:\.[0-9]+)?|[A-Za-z_\x80-\xff][\w\x80-\xff.-]*")


def _bytes(data: bytes, random: Random) -> bytes:
    at, count = random.randrange(len(data) + 1), random.choice((1, 1, 2, 4, 8, 64))
    if random.random() < 0.3:
        # A binary file's offsets still hold.
        at = min(at - at % 4, len(data) - 1)
        return data[:at] + bytes([random.choice((0, 1, 2, 3, 4, 6, 9, 14, 127, 255))]) + data[at + 1 :]
    put_in = random.choice(
        (b"", random.randbytes(count), b"\xff" * count, b"\0" * count, data[at : at + count] * 300)
    )
    return data[:at] if random.random() < 0.1 else data[:at] + put_in + data[at + count :]


def _token(data: bytes, random: Random) -> bytes:
    if not (tokens := list(_TOKEN.finditer(data))):
        return data
    old = random.choice(tokens)
    pool = _NUMBERS if old[0][-1:].isdigit() and random.random() < 0.8 else _WORDS
    new = random.choice(tokens)[0] if random.random() < 0.3 else random.choice(pool).encode()
    if random.random() < 0.15 and len(new) < 100:
        return data.replace(old[0], new)
    return data[: old.start()] + new + data[old.start() if random.random() < 0.15 else old.end() :]


def _stretched(data: bytes, random: Random) -> bytes:
    """A long run shows patterns and loops that take quadratic time."""
    edges = [0, *(at for token in _TOKEN.finditer(data) for at in token.span())]
    at, unit = random.choice(edges), random.choice(_RUNS).encode()
    return data[:at] + unit * (60_000 // len(unit)) + data[at:]


def _line(data: bytes, random: Random) -> bytes:
    lines = data.split(b"\n")
    line = lines.pop(random.randrange(len(lines)))
    for _ in range(random.choice((0, 1, 2, 3))):
        lines.insert(random.randrange(len(lines) + 1), line)
    return b"\n".join(lines)


def _slots(value: Any) -> Iterator[tuple[Any, Any]]:
    for key in value if isinstance(value, dict) else range(min(len(value), 8)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _slots(value[key])


def _json(data: bytes, random: Random) -> bytes:
    root = [json.loads(data)]
    slots = list(_slots(root))
    (holder, key), (other, other_key) = random.choice(slots), random.choice(slots)
    if (chance := random.random()) < 0.15 and holder is not root:
        del holder[key]
    else:
        holder[key] = json.loads(json.dumps(other[other_key])) if chance < 0.3 else random.choice(_VALUES)
    return json.dumps(root[0], indent=random.choice((None, 0))).encode()


def _xml(data: bytes, random: Random) -> bytes:
    root = etree.fromstring(data)
    nodes = list(root.iter("*"))
    node, other, kind = random.choice(nodes), random.choice(nodes), random.randrange(7)
    values = [str(value) for one in nodes for value in one.values()] or [""]
    value = random.choice(random.choice((_NUMBERS, _WORDS, values)))
    if kind == 0 and (parent := node.getparent()) is not None:
        parent.remove(node)
    elif kind == 1:
        node.append(etree.fromstring(etree.tostring(other, with_tail=False)))
    elif kind == 2:
        node.tag = other.tag
    elif kind == 3 and node.keys():
        del node.attrib[random.choice(node.keys())]
    elif kind in (4, 5) and (keys := (node if kind == 4 else other).keys()):
        node.set(random.choice(keys), value)
    else:
        node.text = value
    return etree.tostring(root, encoding="utf-8")


def mutated(files: Files, random: Random) -> Files:
    """One to three changes, most of which leave the syntax whole, so that they reach the reader itself."""
    changed = dict(files)
    own = [name for name in files if names.suffix_of(name) != ".png" or random.random() < 0.05]
    for _ in range(random.choice((1, 1, 2, 3))):
        data = changed[name := random.choice(own)]
        changes: list[Callable[[bytes, Random], bytes]] = [_bytes]
        if is_text(name):
            changes += [_line, _token, _token, _token, _stretched]
            changes += [_json] * 6 if data[:1] in b"[{" else [_xml] * 6 if data[:1] == b"<" else []
        with suppress(ValueError, etree.XMLSyntaxError, RecursionError):
            changed[name] = random.choice(changes)(data, random)
    return changed


def attempt(reader: str, seed: str, folder: Path) -> bool:
    """Whether the change drew a message. What can be read is also exported now and then."""
    specimen, random, domain = specimens()[reader], Random(f"{reader} {seed}"), reader.split()[0]
    chance = random.random()
    if chance < 0.05 and specimen.zips and not specimen.single:
        outcome(specimen, specimen.files, folder, random.choice((0, 8, 12, 14)))
        path = folder / "set.zip"
        path.write_bytes(_bytes(path.read_bytes(), random))
        with suppress(InputError):
            specimen.read(path, report := Report())
            return bool(report.findings)
        return True
    found = outcome(specimen, mutated(specimen.files, random), folder)
    if found.value and chance > 0.6 and domain in all_domains():
        key = random.choice([known.key for known in formats_of(domain) if known.write])
        with suppress(InputError):
            convert(ReadRequest(folder / "set", None, domain), folder / "out", key, WriteOptions(), Report())
    return bool(found.said)


class _Hang(BaseException):
    pass


def _stop(*_: object) -> None:
    raise _Hang


def _fault(reader: str, seed: str, folder: Path, noticed: list[bool]) -> str:
    import resource

    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    signal.setitimer(signal.ITIMER_PROF, _MOST_SECONDS)
    try:
        noticed.append(attempt(reader, seed, folder))
    except (Exception, _Hang) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [f for f in frames if not re.search("site-packages|/lib/python|fuzzing.py", f.filename)]
        return f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}: {error!s:.120}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    grown = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return f"Memory grew by {grown // 1000} MB" if grown > _MOST_GROWTH_KB else ""


def main() -> int:
    import resource

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*")
    parser.add_argument("--rounds", type=int, default=500, help="for each reader")
    parser.add_argument("--seed", default="0")
    parser.add_argument("--keep", type=Path, help="where to put the first input of each kind of fault")
    given = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
    signal.signal(signal.SIGPROF, _stop)
    readers, faults = given.readers or list(specimens()), list[str]()
    noticed: list[bool] = []
    for reader in readers:
        for number in range(given.rounds):
            with TemporaryDirectory() as folder:
                if not (fault := _fault(reader, f"{given.seed}.{number}", Path(folder), noticed)):
                    continue
                if (kind := fault.partition(": ")[0]) not in faults:
                    print(f"{reader} {given.seed}.{number}: {fault!a}", flush=True)
                    found = (file for file in Path(folder).rglob("*") if file.is_file() and given.keep)
                    files = {str(file.relative_to(folder)): file.read_bytes() for file in found}
                    put(files, Path(given.keep or "", f"{reader} {given.seed}.{number}"))
                faults.append(kind)
    print(f"{len(readers) * given.rounds:,} inputs, of which {sum(noticed):,} drew a message.")
    print(f"{len(faults)} faults, {time.process_time():.0f} s of CPU")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
