"""What the bench says when no item is on it."""

from collections.abc import Callable
from functools import partial

from app.desktop.bench.bench import Bench
from app.desktop.commands import Commands
from app.desktop.widgets import EmptyState, Offer
from app.wording import counted
from review.workflow.items import left_out
from storage.records import Role


def explain_vacancy(
    state: EmptyState,
    bench: Bench,
    commands: Commands,
    *,
    importing: bool,
    show_only: Callable[[str], object],
) -> None:
    desk = bench.desk
    counts = desk.tally.states
    role: Role = "validator" if bench.task == "review" else "designer"
    parked = sum(one.answer is None and one.dataset_id == desk.place.dataset_id for one in desk.questions)

    def offer(text: str, command_id: str) -> Offer:
        return (text, commands[command_id].trigger)

    browse: Offer = ("Look through the items", lambda: show_only("all"))
    if desk.link.offline:
        text = (
            "You have finished what was fetched ahead. It is kept on this computer, "
            "and sent when the server is back."
        )
        state.present("cloud-off-outline", "Offline", text)
    elif importing:
        state.present("progress-download", "Importing…", "The first image opens as soon as it is in.")
    elif desk.dataset and desk.dataset.archived:
        text = "It can be read and exported, but not changed."
        state.present(
            "archive-outline",
            "This dataset is archived",
            text,
            [offer("Restore it", "archive_dataset"), browse],
        )
    elif (
        not sum(counts.values())
        and desk.holds("contributor")
        and desk.dataset
        and desk.dataset.rules.source == "ink"
    ):
        text = "Import a folder or a zip of InkML files, or write new samples with a pen or the mouse."
        offers = [offer("Import…", "import"), offer("Write…", f"{desk.dataset.domain}.write")]
        state.present("draw-pen", "Add some ink", text, offers)
    elif not sum(counts.values()) and desk.holds("contributor"):
        text = (
            "Import a folder or a zip of images, with or without annotations. "
            "You can also drop it on this window."
        )
        state.present("image-plus", "Add some images", text, [offer("Import…", "import")])
    elif not sum(counts.values()):
        state.present(
            "image-off-outline", "No images yet", "A member with the contributor role can import them."
        )
    elif counts.get("generated") == sum(counts.values()):
        text = "Its truth came from a recipe. It is read-only, and there is nothing to draw or judge."
        state.present(
            "cog-outline", "This dataset is generated", text, [browse, offer("Export", "page.export")]
        )
    elif not desk.holds(role):
        text = f"{desk.me.name} lacks the {role} role. An admin can give it."
        state.present("account-lock-outline", f"This page is for {role}s", text, [browse])
    elif desk.dataset and not desk.may(role):
        text = left_out(desk.overview.members, role, desk.dataset)
        own = [one for one in desk.overview.datasets if desk.me.may(role, one.id) and not one.archived]
        offers = [(f"Go to {one.name[:30]}", partial(desk.open_dataset, one.id)) for one in own[:1]]
        state.present("account-lock-outline", f"This dataset has its own {role}s", text, [*offers, browse])
    elif (
        parked
        and not (desk.tally.judgeable if bench.task == "review" else counts["open"] > parked)
        and (counts["in-review"] if bench.task == "review" else counts["open"] + counts["returned"])
    ):
        text = f"{counted(parked, 'item')} parked, until an admin answers. Nothing else waits for you."
        offers = [offer("Show the questions", "questions"), browse]
        state.present("help-circle-outline", "Waiting for answers", text, offers)
    elif desk.tally.judgeable if bench.task == "review" else counts["open"] and not desk.alone:
        text = "What is left is with other members, or assigned to them. It appears here if they let it go."
        state.present("account-clock-outline", "Others have the rest", text, [browse])
    elif bench.task == "review" and counts["in-review"]:
        text = (
            f"{counted(counts['in-review'], 'item')} in review, which you have judged already or are an "
            "author of. Other validators have to sign."
        )
        state.present(
            "account-multiple-check-outline",
            "Nothing for you to review",
            text,
            [("Show them", lambda: show_only("in-review"))],
        )
    elif bench.task == "review":
        offers = [offer("Export", "page.export")] if counts["validated"] else []
        state.present(
            "check-all", "Nothing to review", "Items appear here when designers submit them.", offers
        )
    elif desk.alone:
        text = "Every image is done. Export them, or enrol others on the Team page to have them validated."
        state.present("check-all", "All done", text, [offer("Export", "page.export"), browse])
    else:
        text = (
            f"{counts['in-review']:,} in review, {counts['validated']:,} validated. "
            "Returned work will appear here."
        )
        offers = [offer("Review others’ work", "page.review")] if desk.tally.judgeable else []
        state.present("check-all", "Nothing left for you to draw", text, [*offers, browse])
