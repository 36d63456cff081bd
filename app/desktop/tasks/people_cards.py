"""Posts with the queue of proposals, and entrants."""

from collections.abc import Sequence
from functools import partial

from app.desktop.desk import Desk
from app.desktop.tasks.listing import Listing
from app.desktop.tasks.post_dialog import PostDialog
from app.desktop.tasks.small_dialogs import CodeDialog, LinkDialog
from app.desktop.widgets import confirm, dress
from review.benchmark.portal import managing, posts
from review.benchmark.portal.posts import Post
from review.benchmark.portal.tasks import Task
from storage.portal.entrants import Entrant
from storage.records import folded

_STATES = {"proposed": "Waits for you", "approved": "Published", "declined": "Declined"}


class PostsCard(Listing[Post]):
    def __init__(self, desk: Desk) -> None:
        none = "News, events, papers and challenges are listed here, with what entrants propose."
        super().__init__(desk, "Posts and proposals", none, lambda post: post.id)
        self._tasks: Sequence[Task] = ()
        self.offer("New post…", lambda: self._open(None), lambda: desk.holds("admin"))
        self.offer_for("Decide…", self._open, lambda post: post.state != "approved")
        self.offer_for("Edit…", self._open, lambda post: post.state == "approved")
        self.buttons.addStretch()
        self.offer_for("Delete…", self._delete)

    def show_posts(self, found: Sequence[Post], tasks: Sequence[Task]) -> None:
        self._tasks, waiting = tasks, sum(one.state == "proposed" for one in found)
        self.heading.setText(f"Posts and proposals{f' ({waiting:,} waiting)' if waiting else ''}")
        self.present(
            ("Title", "Kind", "State", "From"),
            sorted(found, key=lambda one: one.state != "proposed"),
            lambda one: (one.content.title, one.kind.capitalize(), _STATES[one.state], one.entrant),
        )

    def _open(self, post: Post | None) -> None:
        self.open_dialog(PostDialog(self, self.desk, post, self._tasks))

    def _delete(self, post: Post) -> None:
        delete = partial(self.change, partial(posts.remove, self.desk.actor, post))
        confirm(self, f"Delete “{post.content.title}”?", "This cannot be undone.", "Delete", delete)


class EntrantsCard(Listing[Entrant]):
    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, "Entrants", "Nobody has registered on the portal yet.", lambda one: one.id)
        self.offer_for("Link to a member…", lambda one: self.open_dialog(LinkDialog(self, desk, one)))
        self.offer_for("Reset code…", self._reset)
        self.buttons.addStretch()
        self._block = self.offer_for(
            "Block", lambda one: self.change(partial(managing.set_blocked, desk.actor, one, not one.blocked))
        )
        self.chosen.connect(self._name_button)

    def show_entrants(self, found: Sequence[Entrant]) -> None:
        members: dict[int | None, str] = {one.id: one.name for one in self.desk.overview.members}
        names = set(map(folded, members.values()))

        def words(one: Entrant) -> list[str]:
            link = members.get(one.member_id, "Same name, not linked" if folded(one.name) in names else "")
            return [one.name + " (blocked)" * one.blocked, link, one.affiliation, one.email]

        self.present(("Name", "Member", "Affiliation", "E-mail"), found, words)

    def _name_button(self) -> None:
        text = "Unblock" if self.current and self.current.blocked else "Block"
        dress(self._block, text, icon="", role="", about="A blocked entrant cannot log in, and is not ranked")

    def _reset(self, entrant: Entrant) -> None:
        making = partial(managing.reset_code, self.desk.actor, entrant)
        self.desk.change(making, lambda code: CodeDialog(self, entrant, code).open())
