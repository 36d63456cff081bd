"""Refusals by the workflow's rules, whether the database or the program raised them."""

from collections.abc import Sequence
from typing import Final

from annotators.core.errors import InputError
from annotators.core.report import Finding
from storage.errors import StorageError

REASONS: Final = {
    "own-work": "You are an author of this item, and nobody can validate their own work.",
    "not-validator": "Only an active member with the validator role can give a verdict.",
    "not-designer": "Only an active member with the designer role can draw or import annotations.",
    "not-contributor": "Only an active member with the contributor role can create datasets and add images.",
    "not-admin": "Only an active admin can do this.",
    "not-reopener": "Only a designer, a validator or an admin can reopen an item.",
    "inactive": "This member is deactivated, and can only read.",
    "last-admin": "The last admin has to stay. Make another member an admin first.",
    "archived": "This is archived. Restore it first.",
    "stale": "The item has changed since you opened it. Look at the current revision first.",
    "validated": "Validated work is read-only. Reopen it, with a reason, to change it.",
    "not-validated": "Only a validated item can be reopened.",
    "not-in-review": "The item is not waiting for review.",
    "repeated": "You have given this verdict already, and it counts once.",
    "no-verdict": "You have no verdict on the current revision to withdraw.",
    "no-reason": "This needs a reason.",
    "quorum": "The quorum is the dataset's, and only an admin changes it, on record.",
    "history": "History cannot be changed.",
    "state": "An item's state follows from its history, and cannot be set.",
    "source": "The image of an item under review or validated cannot change without reopening it.",
    "source-replaced": "The source was replaced after you drew this. Open the item in the window, and say "
    "whether your draft fits the new one.",
    "name-taken": "This name is taken.",
    "not-you": "On a server a member acts only in the name of their own login.",
    "owner": "The database's owner is no member. Use a member's login for this.",
    "not-writer": "Only someone who wrote a revision of an item can name further authors of it.",
    "isolation": "Writes need the isolation level READ COMMITTED.",
    "unrecorded": "This change has to be put on record, by a member who may make it.",
    "checksum": "The image's bytes do not match its checksum.",
    "leases": "One member can hold only a few items at a time.",
    "login-exists": "The server has a login of this name already. If it is this person's, enrol it as an "
    "existing login (--existing-login); its password stays as it is.",
    "login-foreign": "This workspace did not create this login, so it cannot set its password. "
    "Ask whoever made the login.",
    "login-privileged": "This name belongs to a group, or to a login with rights that would lift the rules. "
    "Choose another name.",
    "login-name": "A login's name has at most 63 bytes, and is not “public”, “none” or “pg_…”.",
    "verifier": "A password is sent only as a SCRAM verifier.",
    "blind": "This item is among your own work. Finish it first.",
    "not-blind": "Someone who has drawn or judged an item cannot draw it blind.",
    "no-thread": "A reply belongs to a pin on the same item.",
    "not-tagger": "Only an admin, a contributor or a designer can tag items.",
    "not-releaser": "Only an admin or a contributor can make or withdraw a release.",
    "other-dataset": "This belongs to another dataset.",
    "unreleasable": "Only a revision that was validated can be released.",
    "split": "An item, and any copy of its image, keeps the split that it was first released in.",
    "not-in-crew": "This dataset names its own designers or validators, and you are not among them.",
    "generated": "Generated truth is read-only. Mend its model or its original, and generate it again.",
    "not-recallable": "You can recall only your own submission, while it is in review and has no verdict.",
    "set-aside": "An admin set your approval of this revision aside, so it is for other validators to judge.",
    "parked": "This item is parked already, and waits for an admin's answer.",
    "not-parked": "This item is not parked.",
    "not-asker": "Only the member who asked can withdraw the question. An admin can answer it.",
    "no-approval": "Only an approval that stands can be set aside.",
    "not-degradable": "Only validated work can be copied with its validators.",
}


class Refused(Exception):
    def __init__(self, code: str, where: str = "", message: str = "") -> None:
        self.code = code
        self.where = where
        self.message = message or REASONS[code]
        super().__init__(f"{where}: {self.message}" if where else self.message)


class Incomplete(InputError):
    """The checks found errors, so the document was not submitted."""

    def __init__(self, findings: Sequence[Finding], where: str) -> None:
        more = f" (and {len(findings) - 1} more)" if len(findings) > 1 else ""
        super().__init__(f"Not submitted. {findings[0].message}{more}", where)


# Everything whose text is meant for users. Any other exception is a bug.
EXPECTED: Final = (InputError, Refused, StorageError)
