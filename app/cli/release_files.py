"""export --release, and verify, which needs no workspace."""

from dataclasses import asdict
from pathlib import Path

from annotators.core.errors import InputError
from annotators.core.formats import WriteOptions
from app.cli.common import NO_OPTIONS, Common, UsageError, followed
from app.wording import counted, written_summary
from app.wording_releases import generated_summary
from review.datasets import releases, verifying
from review.datasets.release_export import export_release
from review.workflow import datasets


def export(
    dataset: str,
    name: str,
    out: Path,
    key: str,
    options: WriteOptions,
    common: Common,
    *,
    pseudonyms: bool,
    without_test_truth: bool,
) -> int:
    with common.workspace() as workspace, followed() as report:
        release = releases.named(workspace, datasets.named(workspace, dataset), name)
        done = export_release(
            *(workspace, release, out, key, options, report),
            pseudonyms=pseudonyms,
            without_test_truth=without_test_truth,
        )
    value = {
        "out": str(out),
        "format": key,
        "items": report.items_written,
        "elements": report.elements_written,
        "validated": done.items - done.generated,
        "generated": done.generated,
        "unvalidated": 0,
        "left_out": [{"item": item, "reason": reason} for item, reason in done.left_out],
        "release": release.name,
        "withdrawn": release.withdrawal.reason if release.withdrawal else None,
        "withheld": done.withheld,
        "digest": done.digest,
    }
    lines = [written_summary(report, out)]
    if done.generated:
        lines.append(generated_summary(done.generated))
    if done.withheld:
        lines.append(f"The truth of {counted(done.withheld, 'test item')} is withheld.")
    return common.finish("\n".join([*lines, f"Manifest SHA-256: {done.digest}"]), value, report)


def verify(path: Path, /, *, digest: str | None = None, common: Common = NO_OPTIONS) -> int:
    """Check an exported release, a folder or a zip, against its manifest.

    Parameters
    ----------
    digest
        The manifest's SHA-256 as its makers cite it.
    """
    try:
        cited = None if digest is None else verifying.plain_digest(digest)
    except InputError as error:
        raise UsageError(f"--digest: {error.message}") from error
    try:
        with followed() as report:
            found = verifying.verify(path, report, digest=cited)
    except InputError as error:
        report.error(error.where, error.message)
        return common.finish("", {"ok": False, "digest": None, "faults": [], "error": str(error)}, report)
    title = (
        f"Release “{found.release}” of “{found.dataset}”{'' if found.withdrawn is None else ' (WITHDRAWN)'}"
    )
    checked = f"{counted(found.files, 'file')} and {counted(found.items, 'item')}"
    outcome = "no faults" if found.ok else counted(len(found.faults), "fault")
    # The names come from a stranger's file, and must not add a line that looks like ours.
    lines = [" ".join(f"{title}: checked {checked}, {outcome}.".split()), f"Manifest SHA-256: {found.digest}"]
    if found.generated:
        lines.append(generated_summary(found.generated))
    if cited == found.digest:
        lines.append("That is the cited digest.")
    return common.finish("\n".join(lines), {"ok": found.ok, **asdict(found)}, report)
