"""The shape of a function or trigger on the server, and words for writing their rules."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Final

from storage.sqlite_guards import REFUSAL_PREFIX

# A refusal's SQLSTATE is "TM" and its place here, so new ones go at the end.
CODES: Final = (
    *("own-work", "not-validator", "not-designer", "not-contributor", "not-admin", "not-reopener"),
    *("inactive", "last-admin", "archived", "stale", "validated", "not-validated", "not-in-review"),
    *("repeated", "no-verdict", "no-reason", "quorum", "history", "state", "source", "name-taken"),
    *("not-you", "not-writer", "isolation", "unrecorded", "checksum", "leases"),
    *("login-exists", "login-foreign", "login-privileged", "login-name", "verifier"),
    *(
        "blind",
        "not-blind",
        "no-thread",
        "not-tagger",
        "not-releaser",
        "other-dataset",
        "unreleasable",
        "split",
    ),
    *("not-in-crew", "generated", "not-recallable", "set-aside", "parked", "not-parked", "not-asker"),
    *("no-approval", "not-degradable"),
)


@dataclass(frozen=True)
class Function:
    name: str
    body: str
    parameters: str = ""
    returns: str = "trigger"
    declare: str = ""
    # Whether members may call it.
    offered: bool = False
    as_owner: bool = True
    # A volatile function sees what was committed while it waited for a lock. The rules rest on that.
    stable: bool = False
    settings: tuple[str, ...] = ()

    @cached_property
    def source(self) -> str:
        return " ".join(f"DECLARE {self.declare} BEGIN {self.body} END".split())

    @property
    def configuration(self) -> list[str]:
        # With pg_temp last, a member's temporary table cannot stand in for a real one.
        return ["search_path=truthmark, pg_temp", *self.settings]

    @property
    def statement(self) -> str:
        return f"""CREATE FUNCTION truthmark.{self.name}({self.parameters}) RETURNS {self.returns}
            LANGUAGE plpgsql {"STABLE" if self.stable else "VOLATILE"}
            SECURITY {"DEFINER" if self.as_owner else "INVOKER"}
            {" ".join(f"SET {setting}" for setting in self.configuration)} AS $body${self.source}$body$"""


@dataclass(frozen=True, slots=True)
class Trigger:
    function: Function
    table: str
    moment: str
    # Skipped for the owner, and so for what the functions here write.
    members_only: bool = False

    @property
    def statement(self) -> str:
        name, when = self.function.name, "WHEN (NOT truthmark.is_owner())" if self.members_only else ""
        return f"""CREATE TRIGGER {name} {self.moment} ON truthmark.{self.table} FOR EACH ROW {when}
            EXECUTE FUNCTION truthmark.{name}()"""


def refuse(*rules: tuple[str, str]) -> str:
    """A condition that comes out NULL refuses too, so that leaving a value out passes no check."""
    return "\n".join(
        f"""IF ({when}) IS NOT FALSE THEN
            RAISE '{REFUSAL_PREFIX}{code}' USING ERRCODE = 'TM{CODES.index(code) + 1:03}'; END IF;"""
        for code, when in rules
    )


def lacks(member_id: str, roles: str) -> str:
    return f"NOT EXISTS (SELECT FROM member WHERE id = {member_id} AND active AND ({roles}))"


def with_variables(statement: str) -> str:
    """Turns the :name of a statement that SQLite runs too into the function's p_name."""
    return re.sub(r"(?<![:\w]):(\w+)", r"p_\1", statement)


# In an older snapshot a check would miss a newer author, verdict or loss of a role.
FRESH_SNAPSHOTS: Final = refuse(("isolation", "current_setting('transaction_isolation') <> 'read committed'"))
