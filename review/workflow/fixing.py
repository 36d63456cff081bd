"""What follows when a validator corrects an item instead of returning it."""

from annotators.core.report import counted
from review.workflow.items import ItemView


def may_fix(view: ItemView) -> bool:
    """This is for showing; the database has the last word."""
    validates = view.me.may("validator", view.dataset.id)
    return validates and view.item.state == "in-review" and not view.archived


def consequences(view: ItemView) -> str:
    authors, quorum = view.author_ids | view.lenders | {view.me.id}, view.dataset.quorum
    judges = [
        m.name for m in view.members.values() if m.may("validator", view.dataset.id) and m.id not in authors
    ]
    lost = " The approvals that it has will be void." if view.item.approvals else ""
    needs = f"It will then need {counted(quorum, 'approval')}"
    if len(judges) >= quorum:
        outlook = f"{needs} from others. {', '.join(judges)} can still sign."
    else:
        who = f"only {', '.join(judges)}" if judges else "nobody"
        outlook = (
            f"{needs}, and {who} can still sign, so it will be stuck until an admin enrols another "
            "validator or lowers the quorum. Rejecting it avoids that."
        )
    return f"Submitting a fix makes you an author, who can never approve this item.{lost}\n\n{outlook}"
