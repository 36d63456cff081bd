"""blind: the duplicates and gold checks that designers have yet to finish."""

from cyclopts import App

from app.cli.common import NO_OPTIONS, Common, table
from app.wording import counted
from review.quality import blind
from review.workflow import datasets, items


def register(program: App) -> None:
    group = App(name="blind", help="List and end unfinished blind duplicates and gold checks.")
    group.command(list_open, name="list")
    group.command(abandon)
    program.command(group)


def list_open(dataset: str, /, *, common: Common = NO_OPTIONS) -> int:
    """List the items that were served blind and are not submitted yet."""
    with common.workspace() as workspace:
        names = workspace.member_names()
        found = [
            {
                "item": items.by_id(workspace, one.item_id).name,
                "member": names[one.member_id],
                "kind": one.kind,
                "since": f"{one.created_at:%Y-%m-%dT%H:%M:%SZ}",
            }
            for one in blind.open_servings(workspace, datasets.named(workspace, dataset).id)
        ]
    text = table([list(one.values()) for one in found]) if found else "No blind work is unfinished."
    return common.finish(text, {"servings": found})


def abandon(dataset: str, /, *item: str, member: str, common: Common = NO_OPTIONS) -> int:
    """End a member's unfinished blind work: on these items, or on all.

    Parameters
    ----------
    member
        Whose it is. Only an admin can end another's.
    """
    with common.actor() as actor:
        workspace = actor.workspace
        found, whose = datasets.named(workspace, dataset), workspace.member_named(member).id
        chosen = [items.named(workspace, found, name) for name in item] or [
            items.by_id(workspace, one.item_id)
            for one in blind.open_servings(workspace, found.id)
            if one.member_id == whose
        ]
        ended = [one.name for one in chosen if blind.abandon(actor, one, whose)]
    return common.finish(f"Ended the blind work on {counted(len(ended), 'item')}.", {"abandoned": ended})
