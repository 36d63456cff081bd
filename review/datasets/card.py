"""The dataset card of an exported release, in Markdown. What users wrote stays text, and is never markup."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Final

from annotators.core.files import names
from review.datasets.manifest import Item, Manifest, Withdrawn
from review.datasets.splits import in_order

_MOST_LISTED: Final = 200
_MARKUP: Final = re.compile(r"[\\`*\[\]<>|&~#$]|(?<![^\W_])_|_(?![^\W_])")
_CONTROL: Final = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NO_SPLIT: Final = "no split"


def card(
    manifest: Manifest, format_title: str, balance: Mapping[str, Counter[str]], in_force: tuple[int, int]
) -> bytes:
    """`balance` counts the elements of each label by split, without those whose truth is withheld.

    `in_force` are the versions of the guideline and the labels that the release was made with.
    """
    blocks = [
        f"# {_text(manifest.dataset)}, release {_text(manifest.release)}",
        *([_notice(manifest.withdrawn)] if manifest.withdrawn else []),
        *_about(manifest, format_title),
        *_gaps(manifest),
        *_splits(manifest),
        *_balance(manifest, balance),
        *_validation([item for item in manifest.items if not item.recipe]),
        *_versions(manifest, in_force),
        *_generation(manifest),
        *_changes(manifest),
        "## Guideline",
        _verbatim(manifest.guideline) or "None was written.",
        "## Licence",
        _verbatim(manifest.licence) or "None was stated. Ask the makers before you use or share this.",
        "## Checking and citing",
        f"`{names.MANIFEST_FILE}` lists every file's SHA-256, and each item's authors and validators. "
        "`truthmark verify PATH` checks this folder or zip against it, and prints the manifest's own "
        "SHA-256. Cite that digest. Nothing here is signed, so only a digest that the makers published "
        "elsewhere shows that this is their export.",
    ]
    return ("\n\n".join(blocks) + "\n").encode()


def withdrawal_notice(withdrawn: Withdrawn) -> bytes:
    return f"{_notice(withdrawn)}\n".encode()


def _notice(withdrawn: Withdrawn) -> str:
    when = f"on {withdrawn.time[:10]} by {_text(withdrawn.by)}"
    return f"> **WITHDRAWN. This release was withdrawn {when}.** The reason: {_text(withdrawn.reason)}"


def _about(manifest: Manifest, format_title: str) -> Iterator[str]:
    kinds = {"generated" if item.recipe else "validated" for item in manifest.items}
    kind = " and ".join(sorted(kinds, reverse=True)).capitalize()
    yield (
        f"{kind} ground truth in the domain “{manifest.domain}”, written as {format_title}. "
        f"Released on {manifest.made[:10]} by {_text(manifest.made_by)}."
    )
    lacking = f" of the release's {manifest.size:,}; see Gaps" if manifest.gaps else ""
    facts = [f"Items: {len(manifest.items):,}{lacking}"]
    if manifest.language:
        facts.append(f"Language of the text: {_text(manifest.language)}")
    if not manifest.options["images"]:
        facts.append("The images are not included.")
    if manifest.options["pseudonyms"]:
        facts.append("People are named by pseudonyms, which hold within this release only.")
    yield "\n".join(f"- {fact}" for fact in facts)
    if manifest.notes:
        yield _verbatim(manifest.notes)


def _gaps(manifest: Manifest) -> Iterator[str]:
    if manifest.gaps:
        yield "## Gaps"
        yield f"This export lacks {len(manifest.gaps):,} of the release's items."
        yield from _listed([f"{_text(gap.name)}: {_text(gap.reason)}" for gap in manifest.gaps])


def _splits(manifest: Manifest) -> Iterator[str]:
    sizes = in_order(Counter(item.split for item in manifest.items))
    yield "## Splits"
    if not any(sizes):
        yield "This release has no splits."
        return
    rows = [
        [split or _NO_SPLIT, f"{size:,}", f"`{names.SPLITS_FOLDER}/{split}.txt`" if split else ""]
        for split, size in sizes.items()
    ]
    yield _table(["Split", "Items", "List"], rows)
    if any(item.truth_withheld for item in manifest.items):
        yield "The truth of the test split is withheld: its items come without their annotations."


def _balance(manifest: Manifest, balance: Mapping[str, Counter[str]]) -> Iterator[str]:
    shown = list(in_order(Counter(item.split for item in manifest.items if not item.truth_withheld)))
    declared = [label.name for label in manifest.labels if not label.retired or label.name in balance]
    labels = dict.fromkeys([*declared, *sorted(balance, key=names.natural_key)])
    if not (shown and labels):
        return
    columns = shown if len(shown) > 1 else []
    rows = []
    for label in labels:
        counts = balance.get(label, Counter())
        rows.append([_text(label), *(f"{counts[split]:,}" for split in columns), f"{counts.total():,}"])
    yield "## Label balance"
    scope = ", without the test split" if any(item.truth_withheld for item in manifest.items) else ""
    how = "released" if any(item.recipe for item in manifest.items) else "validated"
    yield f"Elements as they were {how}{scope}. `{names.REPORT_FILE}` says what this format lost."
    yield _table(["Label", *(split or _NO_SPLIT for split in columns), "Total"], rows)


def _validation(items: Sequence[Item]) -> Iterator[str]:
    if not items:
        return
    quorums = Counter(item.quorum for item in items)
    authors = {author for item in items for author in item.authors}
    validators = {approval.name for item in items for approval in item.validators}
    times = [item.validated[:10] for item in items]
    yield "## How it was validated"
    yield "Each item was approved by at least its quorum of validators, none of whom is one of its authors."
    facts = [
        *(f"Items with a quorum of {quorum}: {count:,}" for quorum, count in sorted(quorums.items())),
        f"Authors: {len(authors):,}",
        f"Validators: {len(validators):,}",
        f"Validated: {' to '.join(sorted({min(times), max(times)}))}",
    ]
    yield "\n".join(f"- {fact}" for fact in facts)


def _versions(manifest: Manifest, in_force: tuple[int, int]) -> Iterator[str]:
    counts = Counter((item.guideline_version, item.label_set_version) for item in manifest.items)
    if rows := [[*map(str, pair), f"{count:,}"] for pair, count in sorted(counts.items()) if all(pair)]:
        yield (
            f"This release has version {in_force[0]} of the guideline and version {in_force[1]} of the "
            "labels. An item counts under the versions in force at the earliest of its approvals."
        )
        yield _table(["Guideline version", "Labels version", "Items validated under them"], rows)


def _generation(manifest: Manifest) -> Iterator[str]:
    if kinds := Counter(item.recipe.kind for item in manifest.items if item.recipe):
        meanings = {
            "generated": "Generated from models, and judged by nobody",
            "degraded": "Degraded copies of validated items, with the authors and validators of those",
        }
        yield "## How it was generated"
        yield "These items were not validated themselves. The manifest has the recipe of each."
        yield "\n".join(f"- {meanings[kind]}: {count:,}" for kind, count in sorted(kinds.items()))


def _changes(manifest: Manifest) -> Iterator[str]:
    if old := manifest.supersedes:
        kinds = {"Added": old.added, "Removed": old.removed, "Changed": old.changed}
        yield f"## Changes since {_text(old.release)}"
        counts = ", ".join(f"{len(items):,} {kind.lower()}" for kind, items in kinds.items())
        yield f"This release supersedes {_text(old.release)}. Items: {counts}."
        for kind, items in kinds.items():
            if items:
                yield f"### {kind}"
                yield from _listed([_text(name) for name in items])


def _listed(lines: Sequence[str]) -> Iterator[str]:
    # At the start of an entry, these would begin another list.
    safe = (re.sub(r"^(\d*)([-+.)])(?=[- ]|$)", r"\1\\\2", line) for line in lines[:_MOST_LISTED])
    yield "\n".join(f"- {line}" for line in safe)
    if len(lines) > _MOST_LISTED:
        yield f"The manifest lists these and {len(lines) - _MOST_LISTED:,} more."


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *rows))


def _text(text: str) -> str:
    """For use within a line."""
    return _MARKUP.sub(r"\\\g<0>", _CONTROL.sub("\ufffd", " ".join(text.split())))


def _verbatim(text: str) -> str:
    """A block that nothing in the text can end."""
    if not text.strip():
        return ""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    body = _CONTROL.sub("\ufffd", "\n".join(text.splitlines()))
    return f"{fence}text\n{body}\n{fence}"
