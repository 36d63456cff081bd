"""News, events, papers and challenges, and the one queue in which entrants' proposals wait for an admin."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from typing import Final
from urllib.parse import urlsplit

import msgspec

from annotators.core.errors import InputError
from review.benchmark.portal.site import Missing, Site, TooOften, line, prose, utc_now
from review.benchmark.portal.tasks import Task
from review.workflow.workspace import Actor
from storage.portal import entrants
from storage.portal import posts as stored
from storage.portal.entrants import Entrant
from storage.records import folded
from storage.store import Store

PROPOSABLE: Final = ("paper", "task", "metric", "challenge")
KINDS: Final = ("news", "event", *PROPOSABLE)
MOST_WAITING: Final = 20
_LATEX: Final = {
    **{sign: f"\\{sign}" for sign in "&%$#_"},
    # BibTeX counts braces even after a backslash.
    "{": r"\textbraceleft{}",
    "}": r"\textbraceright{}",
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
}


class Content(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    title: str
    # A paper's abstract.
    text: str = ""
    link: str = ""
    # Of a paper, parted by "and" or semicolons.
    authors: str = ""
    year: int | None = None
    venue: str = ""
    bibtex: str = ""
    # The first and last day of an event or a challenge, in UTC.
    opens: date | None = None
    closes: date | None = None


@dataclass(frozen=True, slots=True)
class Post:
    id: int
    kind: str
    state: str
    content: Content
    task_id: int | None
    # Who proposed it; empty if an admin wrote it.
    entrant: str
    reply: str
    created_at: datetime

    def phase(self, today: date) -> str:
        """Of an event or a challenge."""
        opens, closes = self.days
        return "upcoming" if today < opens else "open" if today <= closes else "closed"

    @property
    def days(self) -> tuple[date, date]:
        opens = self.content.opens or self.created_at.date()
        return opens, self.content.closes or opens


def day(text: str, what: str) -> date | None:
    try:
        return date.fromisoformat(text.strip()) if text.strip() else None
    except ValueError as error:
        raise InputError(f"{what} must be a date written as 2030-01-31.") from error


def year(text: str) -> int | None:
    if text.strip() and not re.fullmatch(r"[0-9]{4}", text.strip()):
        raise InputError("The year has four digits.")
    return int(text) if text.strip() else None


def listed(store: Store, **wanted: str | int) -> list[Post]:
    """Newest first. `wanted` may name the id, kind, state and entrant_id."""
    with store.reading() as tx:
        rows = stored.matching(tx, **wanted)
        people = {at: entrants.by_id(tx, at) for at in {row.entrant_id for row in rows} if at}
    names: dict[int | None, str] = {at: one.name for at, one in people.items() if one}
    decode = msgspec.json.Decoder(Content).decode
    return [
        Post(
            *(row.id, row.kind, row.state, decode(row.content), row.task_id),
            *(names.get(row.entrant_id, ""), row.reply, row.created_at),
        )
        for row in reversed(rows)
    ]


def by_id(store: Store, post_id: int, **wanted: str) -> Post:
    if found := listed(store, id=post_id, **wanted) if 0 < post_id < 2**31 else None:
        return found[0]
    raise Missing(f"There is no such {wanted.get('kind', 'post')}.")


def propose(site: Site, entrant: Entrant, kind: str, content: Content, task: Task | None = None) -> int:
    values = _values(kind, PROPOSABLE, content, task)
    with site.store.writing() as tx:
        entrants.lock(tx, entrant.id)
        if len(stored.matching(tx, entrant_id=entrant.id, state="proposed")) >= MOST_WAITING:
            raise TooOften(f"You have {MOST_WAITING} proposals that wait for an answer, which is the limit.")
        return stored.add(
            tx, **values, state="proposed", entrant_id=entrant.id, reply="", created_at=site.now()
        )


def publish(actor: Actor, kind: str, content: Content, task: Task | None = None) -> int:
    values = _values(kind, KINDS, content, task)
    with actor.writing() as tx:
        actor.require(tx, "admin")
        return stored.add(
            tx, **values, state="approved", member_id=actor.member_id, reply="", created_at=utc_now()
        )


def rewrite(actor: Actor, post: Post, content: Content, task: Task | None) -> None:
    _change(actor, post, _values(post.kind, KINDS, content, task))


def decide(actor: Actor, post: Post, *, approve: bool, reply: str = "") -> None:
    state, reply = "approved" if approve else "declined", prose(reply, "The reply", 2000)
    _change(actor, post, {"state": state, "reply": reply, "member_id": actor.member_id})


def remove(actor: Actor, post: Post) -> None:
    with actor.writing() as tx:
        actor.require(tx, "admin")
        stored.delete(tx, post.id)


def search(papers: Iterable[Post], words: str) -> list[Post]:
    """Those that hold every word, the latest year first."""

    def text(paper: Content) -> str:
        return _plain(f"{paper.title} {paper.authors} {paper.venue} {paper.year or ''} {paper.text}")

    wanted = _plain(words).split()
    found = (one for one in papers if all(word in text(one.content) for word in wanted))
    return sorted(found, key=lambda one: (-(one.content.year or 0), folded(one.content.title)))


def bibtex(post: Post) -> str:
    """As it was given, or else made from the fields."""
    paper = post.content
    if paper.bibtex:
        return paper.bibtex
    authors = [name.strip() for name in re.split(r";|\band\b", paper.authors) if name.strip()]
    family = (authors[0].partition(",")[0].split() or [""])[-1] if authors else ""
    key = f"{re.sub('[^a-z]', '', _plain(family)) or 'paper'}{paper.year or ''}-{post.id}"
    texts = {"title": paper.title, "author": " and ".join(authors), "howpublished": paper.venue}
    fields = {name: "".join(_LATEX.get(sign, sign) for sign in text) for name, text in texts.items()}
    fields |= {"year": str(paper.year or ""), "url": re.sub(r"[{}\\]", _percent, paper.link)}
    rows = "".join(f",\n  {name} = {{{value}}}" for name, value in fields.items() if value)
    return f"@misc{{{key}{rows}\n}}"


def _percent(sign: re.Match[str]) -> str:
    return f"%{ord(sign[0]):02X}"


def _plain(text: str) -> str:
    """Without Latin accents, which people leave out when they search."""
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", folded(text)))


def _change(actor: Actor, post: Post, values: dict[str, object]) -> None:
    with actor.writing() as tx:
        actor.require(tx, "admin")
        if not stored.update(tx, post.id, **values):
            raise Missing("There is no such post.")


def _values(kind: str, allowed: tuple[str, ...], given: Content, task: Task | None) -> dict[str, object]:
    if kind not in allowed:
        raise InputError(f"The kind is one of: {', '.join(allowed)}.")
    paper, dated = kind == "paper", kind in ("event", "challenge")
    content = Content(
        title=line(given.title, "The title", 300, needed=True),
        text=prose(given.text, "The text", 10_000),
        link=_link(given.link),
        authors=line(given.authors, "The list of authors", 1000, needed=True) if paper else "",
        year=given.year if paper else None,
        venue=line(given.venue, "The venue", 300) if paper or dated else "",
        bibtex=prose(given.bibtex, "The BibTeX", 10_000) if paper else "",
        opens=given.opens if dated else None,
        closes=given.closes if dated else None,
    )
    if content.year is not None and not 1000 <= content.year <= 9999:
        raise InputError("The year has four digits.")
    if content.bibtex and not re.match(r"@\w+\s*[{(]", content.bibtex):
        raise InputError("BibTeX starts with its type, such as @article{. Leave it empty to have it made.")
    if kind == "challenge" and not (content.opens and content.closes):
        raise InputError("A challenge needs an opening and a closing date.")
    if kind == "event" and not content.opens:
        raise InputError("An event needs an opening date.")
    if content.opens and content.closes and content.closes < content.opens:
        raise InputError("The closing date lies before the opening date.")
    return {"kind": kind, "content": msgspec.json.encode(content).decode(), "task_id": task and task.id}


def _link(text: str) -> str:
    link = line(text, "The link", 1000)
    try:
        parts = urlsplit(link)
        usable = parts.scheme in ("http", "https") and parts.hostname and " " not in link
    except ValueError:
        usable = False
    if link and not usable:
        raise InputError("A link starts with https:// or http://, and has no spaces.")
    return link
