"""Which result belongs to which item of the truth."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Final, NamedTuple

from annotators.core.files import names
from annotators.core.images import IMAGE_SUFFIXES
from annotators.core.metrics import Loaded
from annotators.core.report import Report

# Only known ones, since an item in a list may be called "fig.2" and have none.
_EXTENSIONS: Final = IMAGE_SUFFIXES | frozenset(
    {".xml", ".json", ".txt", ".csv", ".tsv", ".hocr", ".html", ".xhtml", ".svg", ".pdf", ".vec"}
    | {".inkml", ".lg", ".mat", ".graphml", ".dot", ".gv", ".mmd"}
)
_PAGE: Final = re.compile(r"(.*?)(#[0-9]+)?", re.DOTALL)
_ROLE: Final = re.compile(r"^(?:gt|res)_(?=.)|(?<=.)\.(?:gt|res)$", re.IGNORECASE)


class Pair(NamedTuple):
    name: str
    truth: Loaded
    # None if there is none, or none that could be read.
    result: Loaded | None


def item_name(path: str) -> str:
    """Without extension, and without the gt_, res_, .gt or .res that tells truth from result."""
    match = _PAGE.fullmatch(path)
    file, page = (match[1], match[2] or "") if match else (path, "")
    if names.suffix_of(file) in _EXTENSIONS:
        file = names.without_suffix(file)
    return names.under(names.folder_of(file), _ROLE.sub("", names.base_of(file))) + page


def pair_up(
    truth: Sequence[Loaded], results: Sequence[Loaded], report: Report, *, two_files: bool = False
) -> list[Pair]:
    """One pair for each item of the truth that can be scored."""
    true, given = _by_name(truth, "truth", report), _by_name(results, "result", report)
    if two_files and len(true) == len(given) == 1:
        partners = dict(zip(true, given, strict=True))
    else:
        partners = _by_path(true, given) or _by_ending(true, given, report)
    if not partners:
        example = f": the first are “{next(iter(true))}” and “{next(iter(given))}”" if true and given else ""
        report.warn("", f"No result has the name of an item of the truth{example}. All count as empty.")
    taken = set(partners.values())
    for name, result in given.items():
        if name not in taken:
            report.tally(f"result {result.where}", "The truth has no such item, so the result was ignored.")
    pairs = []
    for name in sorted(true, key=names.natural_key):
        if not true[name].usable:
            continue
        found = given[partners[name]] if name in partners else None
        if found is None:
            report.tally(name, "There is no result, which counts as an empty one.")
        elif not found.usable:
            report.tally(name, "The result cannot be used, and counts as an empty one.")
        pairs.append(Pair(name, true[name], found if found and found.usable else None))
    return pairs


def _by_name(items: Sequence[Loaded], role: str, report: Report) -> dict[str, Loaded]:
    found: dict[str, Loaded] = {}
    for item in items:
        name = item_name(item.name)
        if first := found.get(name):
            message = f"This and {first.where} are both the item “{name}”, so neither was used. Remove one."
            report.error(f"{role} {item.where}", message)
            found[name] = Loaded(first.name, first.where, None)
        else:
            found[name] = item
    return found


def _by_path(true: Mapping[str, Loaded], given: Mapping[str, Loaded]) -> dict[str, str]:
    same = {name: name for name in true if name in given}
    return same | _unique(_grouped(true.keys() - same, 0), _grouped(given.keys() - same, 0))


def _by_ending(true: Iterable[str], given: Iterable[str], report: Report) -> dict[str, str]:
    """For sets under other top folders. The more folders two names share, the better they match."""
    left, right = set(true), set(given)
    partners: dict[str, str] = {}
    deepest = min(max((name.count("/") + 1 for name in side), default=0) for side in (left, right))
    for parts in range(deepest, 0, -1):
        report.progress.check()
        found = _unique(_grouped(left, parts), _grouped(right, parts))
        partners |= found
        left, right = left - found.keys(), right - set(found.values())
    candidates = _grouped(left, 1)
    for base, results in sorted(_grouped(right, 1).items()):
        if base in candidates:
            report.error(
                f"result {', '.join(sorted(results)[:3])}",
                f"The name alone does not tell what belongs to {', '.join(sorted(candidates[base])[:3])}. "
                "Put the results in the same folders as the truth.",
            )
    if partners:
        report.warn("", "The results lie in other folders than the truth, so they were paired by name.")
    return partners


def _grouped(found: Iterable[str], parts: int) -> Mapping[str, list[str]]:
    """By the last `parts` of the path, or all for 0, whatever the letter case."""
    groups = defaultdict(list)
    for name in found:
        groups[names.folded("/".join(name.split("/")[-parts:]))].append(name)
    return groups


def _unique(left: Mapping[str, list[str]], right: Mapping[str, list[str]]) -> dict[str, str]:
    return {one[0]: right[key][0] for key, one in left.items() if len(one) == len(right.get(key, ())) == 1}
