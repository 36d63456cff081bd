"""tag list, set and import."""

from pathlib import Path

from cyclopts import App

from app.cli.common import NO_OPTIONS, Common, followed, table
from app.cli.where import ANYWHERE, All, Where
from app.wording import counted
from review.datasets import splits_files, splits_setting
from review.workflow import datasets, tags

group = App(name="tag", help="List, set and import tags on items, such as their writer.")


@group.command(name="list")
def list_tags(
    dataset: str, name: str | None = None, /, *, where: Where = ANYWHERE, common: Common = NO_OPTIONS
) -> int:
    """List a dataset's tags or, if one is named, each item's value."""
    with common.workspace() as workspace:
        found = datasets.named(workspace, dataset)
        among = {item.name for item in where.listed(common, workspace, found)} if where else None
        if name is not None:
            values = tags.values(workspace, found.id, name)
            values = {item: value for item, value in values.items() if among is None or item in among}
            return common.finish(table([list(pair) for pair in values.items()]), {"items": values})
        counts = tags.counts(workspace, found.id, among)
    rows = [[tag, counted(size, "item"), counted(kinds, "value")] for tag, (size, kinds) in counts.items()]
    listed = [{"name": tag, "items": size, "values": kinds} for tag, (size, kinds) in counts.items()]
    return common.finish(table(rows) or "No tags yet.", {"tags": listed})


@group.command(name="set")
def set_tag(
    dataset: str,
    name: str,
    value: str,
    /,
    *item: str,
    every: All = False,
    where: Where = ANYWHERE,
    common: Common = NO_OPTIONS,
) -> int:
    """Give items a tag. The value '' takes it off. This makes no revision."""
    where.whole(item, every)
    with common.actor() as actor:
        found = datasets.named(actor.workspace, dataset)
        chosen = [one.id for one in where.chosen(actor, found, item)]
        splits_setting.tag_items(actor, found.id, chosen, name, value)
    text = f"{'Tagged' if value.strip() else 'Untagged'} {counted(len(chosen), 'item')}."
    return common.finish(text, {"tagged": {tags.tag_name(name): len(chosen)}})


@group.command(name="import")
def import_tags(dataset: str, file: Path, /, *, common: Common = NO_OPTIONS) -> int:
    """Take tags from a CSV file whose first row names the columns, such as item,writer."""
    with common.actor() as actor, followed() as report:
        done = splits_files.import_tags(actor, datasets.named(actor.workspace, dataset).id, file, report)
    text = "\n".join(f"Set {tag} for {counted(count, 'item')}." for tag, count in done.items())
    return common.finish(text, {"tagged": done}, report)
