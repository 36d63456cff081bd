"""What a member has done and the database has yet to acknowledge, one file each, sent in order.

Sending a parcel twice counts once, so after an outage or a kill it can simply be sent again.
"""

import secrets
import time
from dataclasses import replace
from pathlib import Path
from typing import Final, Literal, TypeAlias

import msgspec

from annotators.core.document import Document
from annotators.core.errors import InputError
from annotators.core.files.safely import write_whole
from review.workflow import comments, datasets, questions, queue, revisions, sources, verdicts
from review.workflow.datasets import Dataset
from review.workflow.drafts import Work
from review.workflow.errors import Refused
from review.workflow.journal import recovery_folder
from review.workflow.workspace import Actor, Workspace
from storage.comments import Remark
from storage.errors import NoSuchItem
from storage.records import Item

Deed: TypeAlias = Literal["submit", "approve", "reject", "withdraw", "skip", "label", "comment", "park"]

# What the database answers when it has the deed already.
_ALREADY_DONE: Final = {"approve": "repeated", "reject": "repeated", "withdraw": "no-verdict"}


class Parcel(msgspec.Struct, frozen=True):
    deed: Deed
    member_id: int
    # As the member saw it.
    item: Item
    # A rejection's reason, a question, or a new label's name.
    text: str = ""
    has_text: bool = False
    # A submission's work, with its document apart because only the domain can read that.
    work: Work | None = None
    document: msgspec.Raw = msgspec.Raw(b"null")
    remark: Remark | None = None
    name: str = msgspec.field(default_factory=lambda: f"{time.time_ns():020}-{secrets.token_hex(4)}.parcel")


def submission(actor: Actor, dataset: Dataset, item: Item, work: Work) -> Parcel:
    document = msgspec.Raw(dataset.rules.codec.encode(work.document))
    return Parcel("submit", actor.member_id, item, work=replace(work, document=Document()), document=document)


def keep(workspace: Workspace, parcel: Parcel) -> None:
    """Raises OSError if the disk refuses."""
    write_whole(_path(workspace, parcel), msgspec.json.encode(parcel))


def left_over(workspace: Workspace) -> tuple[list[Parcel], list[str]]:
    """What earlier runs did not get to send, oldest first, and what is wrong with unreadable ones."""
    parcels, problems = [], []
    for path in sorted(recovery_folder(workspace).glob("*.parcel")):
        try:
            parcels.append(msgspec.json.decode(path.read_bytes(), type=Parcel))
        except FileNotFoundError:
            continue
        except (OSError, msgspec.DecodeError) as error:
            problems.append(f"{path}: This unsent work cannot be read ({error}).")
    return parcels, problems


def send(workspace: Workspace, parcel: Parcel) -> Refused | InputError | None:
    """Returns the refusal, if any; a refused submission stays as the member's draft.

    A StorageError leaves the parcel where it is, to be sent again.
    """
    refusal = None
    try:
        _do(Actor(workspace, parcel.member_id), parcel)
    except (Refused, InputError) as error:
        if not (isinstance(error, Refused) and error.code == _ALREADY_DONE.get(parcel.deed)):
            refusal = error
    except NoSuchItem:
        refusal = InputError("This item is no longer in the workspace.", parcel.item.name)
    if (path := _path(workspace, parcel)).exists():
        path.unlink(missing_ok=True)
    return refusal


def describe(parcel: Parcel, refusal: Exception) -> str:
    """With what the member typed, which is nowhere else any more."""
    name, why = parcel.item.name, getattr(refusal, "message", str(refusal))
    if parcel.deed == "submit":
        why = "There is a newer revision." if getattr(refusal, "code", "") == "stale" else why
        return f"{name} was not submitted. {why} Your work is kept as a draft."
    if parcel.remark:
        typed = f" You wrote: “{parcel.remark.text}”" if parcel.remark.text else ""
        return f"Your comment on {name} was not recorded. {why}{typed}"
    if parcel.deed == "park":
        return f"{name} was not parked. {why} You asked: “{parcel.text}”"
    if parcel.deed == "label":
        return f"The label “{parcel.text}” was not created. {why}"
    deed = {"approve": "approval", "reject": "rejection", "withdraw": "withdrawal", "skip": "skip"}[
        parcel.deed
    ]
    reason = f" Your reason was: “{parcel.text}”" if parcel.text else ""
    return f"Your {deed} of {name} was not recorded. {why}{reason}"


def send_left_over(workspace: Workspace) -> list[str]:
    """Returns what could not be read, or was refused."""
    parcels, problems = left_over(workspace)
    return problems + [
        describe(parcel, refusal) for parcel in parcels if (refusal := send(workspace, parcel))
    ]


def _do(actor: Actor, parcel: Parcel) -> None:
    item = parcel.item
    match parcel.deed:
        case "submit" if parcel.work:
            with actor.reading() as tx:
                codec = datasets.load(tx, item.dataset_id).rules.codec
            document = codec.decode(bytes(parcel.document))
            # Earlier versions did not name the source, but the item is as the member saw it.
            drawn_on = parcel.work.drawn_on or sources.stamp_of(item)
            revisions.submit(actor, replace(parcel.work, document=document, drawn_on=drawn_on))
        case "approve":
            verdicts.approve(actor, item)
        case "reject":
            verdicts.reject(actor, item, parcel.text)
        case "withdraw":
            verdicts.withdraw(actor, item)
        case "skip":
            queue.skip(actor, item)
        case "park":
            questions.park(actor, item, parcel.text)
        case "comment" if parcel.remark:
            comments.add(actor, item, parcel.remark)
        case "label":
            datasets.add_label(actor, item.dataset_id, parcel.text, has_text=parcel.has_text)


def _path(workspace: Workspace, parcel: Parcel) -> Path:
    return recovery_folder(workspace) / parcel.name
