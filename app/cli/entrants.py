"""entrant and post: the portal's people, and what they propose."""

from dataclasses import dataclass
from typing import Annotated, Any, Literal

import msgspec
from cyclopts import App, Parameter

from app.cli.common import NO_OPTIONS, Common, table
from review.benchmark.portal import managing, posts, tasks
from review.benchmark.portal.posts import Content, Post
from review.benchmark.portal.tasks import Task
from review.workflow.workspace import Workspace
from storage.portal.entrants import Entrant

entrant = App(name="entrant", help="List the portal's entrants, link them to members, and block them.")
post = App(
    name="post", help="Write the portal's news, events, papers and challenges, and decide on proposals."
)

Kind = Literal["news", "event", "paper", "task", "metric", "challenge"]


@entrant.command(name="list")
def list_entrants(*, common: Common = NO_OPTIONS) -> int:
    """List the entrants."""
    with common.workspace() as workspace:
        found = _entrants_json(workspace, managing.all_entrants(workspace))
    rows = [
        [
            *(one["name"], one["affiliation"], one["email"]),
            *(f"is {one['member']}" if one["member"] else "", "blocked" if one["blocked"] else ""),
        ]
        for one in found
    ]
    return common.finish(table(rows) or "Nobody has registered.", {"entrants": found})


@entrant.command
def link(name: str, member: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Say that an entrant is a member, and so cannot enter tasks whose data that member worked on."""
    with common.actor() as actor:
        workspace = actor.workspace
        managing.link(actor, managing.entrant_named(workspace, name), workspace.member_named(member))
        return _changed(common, workspace, name, f"is linked to {member}")


@entrant.command
def unlink(name: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Take an entrant's link to a member away."""
    with common.actor() as actor:
        managing.link(actor, managing.entrant_named(actor.workspace, name), None)
        return _changed(common, actor.workspace, name, "is linked to no member")


@entrant.command
def block(name: str, /, *, undo: bool = False, common: Common = NO_OPTIONS) -> int:
    """Lock an entrant out and take their entries off the leaderboards, or with --undo let them back."""
    with common.actor() as actor:
        managing.set_blocked(actor, managing.entrant_named(actor.workspace, name), not undo)
        return _changed(common, actor.workspace, name, f"is {'no longer ' * undo}blocked")


@entrant.command
def reset(name: str, /, *, common: Common = NO_OPTIONS) -> int:
    """Make a code with which an entrant sets a new password, at /reset."""
    with common.actor() as actor:
        found = managing.entrant_named(actor.workspace, name)
        code = managing.reset_code(actor, found)
    text = (
        f"{found.name} can set a new password at /reset, once and within {managing.RESET_DAYS} days: {code}"
    )
    return common.finish(text, {"entrant": found.name, "code": code})


@Parameter(name="*", group="Content")
@dataclass(frozen=True)
class Given:
    text: Annotated[str | None, Parameter(help="For a paper, its abstract.")] = None
    link: str | None = None
    authors: Annotated[str | None, Parameter(help="Of a paper, parted by semicolons.")] = None
    year: int | None = None
    venue: str | None = None
    bibtex: Annotated[str | None, Parameter(help="Without it, it is made from the fields.")] = None
    opens: Annotated[str | None, Parameter(help="The first day, as 2030-01-31.")] = None
    closes: Annotated[str | None, Parameter(help="The last day.")] = None
    task: Annotated[str | None, Parameter(help="The task whose entries a challenge ranks.")] = None

    def over(self, old: Content) -> Content:
        given: dict[str, Any] = {name: value for name, value in vars(self).items() if value is not None}
        given.pop("task", None)
        for name in given.keys() & {"opens", "closes"}:
            given[name] = posts.day(given[name], f"--{name}")
        return msgspec.structs.replace(old, **given)

    def its_task(self, workspace: Workspace, old: int | None = None) -> Task | None:
        if self.task is None:
            return next((one for one in tasks.all_tasks(workspace.store, drafts=True) if one.id == old), None)
        return tasks.named(workspace.store, self.task, drafts=True) if self.task else None


_NOTHING = Given()


@post.command
def add(kind: Kind, title: str, /, *, given: Given = _NOTHING, common: Common = NO_OPTIONS) -> int:
    """Publish news, an event, a paper or a challenge."""
    with common.actor() as actor:
        made = posts.publish(actor, kind, given.over(Content(title=title)), given.its_task(actor.workspace))
        return _posted(common, actor.workspace, made, "Published")


@post.command(name="set")
def change(number: int, /, *, title: str = "", given: Given = _NOTHING, common: Common = NO_OPTIONS) -> int:
    """Change a post or a proposal."""
    with common.actor() as actor:
        old = posts.by_id(actor.workspace.store, number)
        content = msgspec.structs.replace(given.over(old.content), title=title or old.content.title)
        posts.rewrite(actor, old, content, given.its_task(actor.workspace, old.task_id))
        return _posted(common, actor.workspace, number, "Changed")


@post.command(name="list")
def list_posts(*, kind: Kind | None = None, proposed: bool = False, common: Common = NO_OPTIONS) -> int:
    """List the posts, newest first, or with --proposed the queue of proposals."""
    wanted: dict[str, str] = ({"kind": kind} if kind else {}) | ({"state": "proposed"} if proposed else {})
    with common.workspace() as workspace:
        found = posts.listed(workspace.store, **wanted)
        value = {"posts": _posts_json(workspace, found)}
    rows = [[str(one.id), one.kind, one.state, one.content.title, one.entrant] for one in found]
    return common.finish(table(rows) or "There are none.", value)


@post.command
def approve(number: int, /, *, reply: str = "", common: Common = NO_OPTIONS) -> int:
    """Publish a proposal. Its entrant sees the reply."""
    return _decided(common, number, reply, approved=True)


@post.command
def decline(number: int, /, *, reply: str = "", common: Common = NO_OPTIONS) -> int:
    """Turn a proposal down. Its entrant sees the reply."""
    return _decided(common, number, reply, approved=False)


@post.command
def remove(number: int, /, *, common: Common = NO_OPTIONS) -> int:
    """Delete a post."""
    with common.actor() as actor:
        posts.remove(actor, posts.by_id(actor.workspace.store, number))
    return common.finish(f"Removed post {number}.", {"removed": number})


def _decided(common: Common, number: int, reply: str, *, approved: bool) -> int:
    with common.actor() as actor:
        posts.decide(actor, posts.by_id(actor.workspace.store, number), approve=approved, reply=reply)
        return _posted(common, actor.workspace, number, "Approved" if approved else "Declined")


def _posted(common: Common, workspace: Workspace, number: int, verb: str) -> int:
    found = posts.by_id(workspace.store, number)
    text = f"{verb} post {number}, “{found.content.title}”."
    return common.finish(text, {"post": _posts_json(workspace, [found])[0]})


def _posts_json(workspace: Workspace, found: list[Post]) -> list[dict[str, Any]]:
    names: dict[int | None, str] = {one.id: one.name for one in tasks.all_tasks(workspace.store, drafts=True)}
    return [
        {"id": one.id, "kind": one.kind, "state": one.state}
        | msgspec.to_builtins(msgspec.structs.asdict(one.content))
        | {"task": names.get(one.task_id), "entrant": one.entrant or None, "reply": one.reply}
        for one in found
    ]


def _changed(common: Common, workspace: Workspace, name: str, state: str) -> int:
    found = managing.entrant_named(workspace, name)
    return common.finish(f"{found.name} {state}.", {"entrant": _entrants_json(workspace, [found])[0]})


def _entrants_json(workspace: Workspace, found: list[Entrant]) -> list[dict[str, Any]]:
    members: dict[int | None, str] = {member.id: member.name for member in workspace.members()}
    return [
        {"name": one.name, "affiliation": one.affiliation, "email": one.email}
        | {"member": members.get(one.member_id), "blocked": one.blocked}
        for one in found
    ]
