"""Every command of the window, with its default keys. Menus and the list of shortcuts are made from this."""

from dataclasses import dataclass, replace
from typing import Final

from annotators.core.domain import Ability, Domain
from annotators.core.selecting import SELECT
from annotators.core.tools import Tool
from annotators.domains import all_domains
from review.workflow.threads import QUICK_REASONS


@dataclass(frozen=True, slots=True)
class Command:
    id: str
    title: str
    keys: tuple[str, ...] = ()
    # The fact that must hold for it to be on; see Commands.set_facts.
    needs: str = ""
    # Commands of different modes may share a key.
    mode: str = ""
    # Its keys work only while the canvas has the keyboard, because fields and lists need them too.
    on_canvas: bool = False
    # For a switch: whether it starts on.
    switch: bool | None = None
    repeats: bool = False
    listed: bool = True
    # It exists only in datasets of these domains, which may thus share keys. Empty for all.
    domains: tuple[str, ...] = ()


def _tool(tool: Tool, *domains: str) -> Command:
    name = f"tool.{tool.name}"
    return Command(name, f"{tool.name} tool", tool.shortcuts, name, "draw", domains=domains)


def _actions(domain: Domain) -> list[Command]:
    return [
        Command(
            *(f"{domain.key}.{action.name}", action.title, action.shortcuts, action.needs),
            mode="" if action.needs in ("item", "contributor") else "draw",
            switch=action.switch,
            domains=(domain.key,),
        )
        for action in domain.actions
    ]


def _where(ability: Ability, *commands: Command) -> list[Command]:
    able = tuple(key for key, domain in all_domains().items() if ability in domain.abilities)
    return [replace(command, domains=able) for command in commands]


def _arrows(name: str, title: str, prefix: str, needs: str) -> list[Command]:
    return [
        Command(
            f"{name}.{way}",
            title.format(way.lower()),
            (prefix + way,),
            needs,
            on_canvas=True,
            repeats=True,
            listed=False,
        )
        for way in ("Left", "Right", "Up", "Down")
    ]


_ON_IMAGES: Final = tuple(key for key, domain in all_domains().items() if domain.source == "image")

# None parts a menu.
MENUS: Final[dict[str, list[Command | None]]] = {
    "&File": [
        Command("open_folder", "Open a folder…", ("Ctrl+U",)),
        Command("new_workspace", "New workspace…", ("Ctrl+N",)),
        Command("open_workspace", "Open a workspace…", ("Ctrl+O",)),
        Command("connect", "Connect to a team server…"),
        Command("open_connection", "Open a connection file…"),
        Command("password", "Change my password…", (), "server"),
        Command("close_workspace", "Close the workspace", ("Ctrl+W",), "workspace"),
        None,
        Command("import", "Import…", ("Ctrl+I",), "workspace"),
        Command("page.export", "Export", ("Ctrl+4",), "workspace"),
        Command("convert", "Check or convert files…"),
        Command("verify", "Verify an export…"),
        Command("score", "Score results…"),
        Command("generate", "Generate tests…"),
        Command("upkeep", "Back up, restore, copy or purge…"),
        None,
        Command("save", "Save the draft now", ("Ctrl+S",), "item"),
        Command("quit", "Quit", ("Ctrl+Q",)),
    ],
    "&Edit": [
        Command("undo", "Undo", ("Ctrl+Z",), "undo", repeats=True),
        Command("redo", "Redo", ("Ctrl+Shift+Z", "Ctrl+Y"), "redo", repeats=True),
        None,
        *_where(
            "copy",
            Command("cut", "Cut", ("Ctrl+X",), "changeable"),
            Command("copy", "Copy", ("Ctrl+C",), "selection"),
            Command("paste", "Paste", ("Ctrl+V",), "editable"),
            Command("duplicate", "Duplicate", ("Ctrl+D",), "changeable"),
        ),
        Command("delete", "Delete", ("Del",), "changeable", on_canvas=True),
        None,
        Command("edit_label", "Type the label", ("L", "Ctrl+E"), "changeable", "draw"),
        Command(
            "edit_text", "Type the text, or finish the shape", ("Return",), "editable", "draw", on_canvas=True
        ),
        *_where(
            "group",
            Command("group", "Group as parts of one object", ("G",), "changeable", "draw"),
            Command("ungroup", "Ungroup", ("U",), "changeable", "draw"),
        ),
        None,
        Command("select_all", "Select all", ("Ctrl+A",), "item"),
        Command("next_element", "Next element", ("Tab",), "item", on_canvas=True, repeats=True),
        Command("previous_element", "Previous element", ("Shift+Tab",), "item", on_canvas=True, repeats=True),
        Command("hide", "Hide the selection", ("H",), "selection"),
        Command("lock", "Lock or unlock the selection", ("K",), "selection"),
        Command("show_all", "Show and unlock all", ("Shift+H",), "item"),
        Command("escape", "Cancel, or deselect", ("Esc",), "item", on_canvas=True, listed=False),
        Command("back", "Remove a vertex", ("Backspace",), "editable", on_canvas=True, listed=False),
        *_where("move", *_arrows("nudge", "Move {} by 1 px", "", "changeable")),
        *_where("move", *_arrows("leap", "Move {} by 10 px", "Shift+", "changeable")),
        *_arrows("neighbour", "Select the neighbour: {}", "Ctrl+", "item"),
        *(
            Command(
                f"label.{number}", f"Label {number}", (str(number % 10),), "editable", "draw", listed=False
            )
            for number in range(1, 11)
        ),
    ],
    "&Tools": [
        _tool(SELECT),
        *(_tool(tool, key) for key, domain in all_domains().items() for tool in domain.tools),
        *_where("text", Command("ask_label", "Ask for the label after each shape", switch=False)),
        None,
        *(command for domain in all_domains().values() for command in _actions(domain)),
        *_where(
            "turn",
            Command("rotate.-5", "Rotate left by 5°", ("Z",), "changeable", "draw", repeats=True),
            Command("rotate.-1", "Rotate left by 1°", ("X",), "changeable", "draw", repeats=True),
            Command("rotate.1", "Rotate right by 1°", ("C",), "changeable", "draw", repeats=True),
            Command("rotate.5", "Rotate right by 5°", ("V",), "changeable", "draw", repeats=True),
        ),
    ],
    "&View": [
        Command("page.annotate", "Annotate", ("Ctrl+1",), "workspace"),
        Command("page.review", "Review", ("Ctrl+2",), "team"),
        Command("page.team", "Team", ("Ctrl+3",), "workspace"),
        Command("page.search", "Search and crops", ("Ctrl+5",), "workspace"),
        Command("page.score", "Score systems, and the portal", ("Ctrl+6",), "workspace"),
        None,
        Command("fit", "Fit the image", ("Ctrl+F", "F"), "item"),
        Command("fit_selection", "Fit the selection", ("Ctrl+Shift+F",), "selection"),
        Command("actual_size", "Actual size", ("Ctrl+0",), "item"),
        Command("zoom_in", "Zoom in", ("Ctrl++", "Ctrl+="), "item", repeats=True),
        Command("zoom_out", "Zoom out", ("Ctrl+-",), "item", repeats=True),
        Command("turn_left", "Turn the view left", ("[",), "item"),
        Command("turn_right", "Turn the view right", ("]",), "item"),
        Command("tones", "Brightness and contrast", ("B",), "item", domains=_ON_IMAGES),
        None,
        Command("marks", "Shapes", ("T",), "item", switch=True),
        Command("whole_item", "Whole item, or only the changes", ("W",), "compared", "review"),
        Command("tags", "Label tags", ("Shift+T",), "item", switch=True),
        Command("crosshair", "Crosshair", (), "item", switch=True, domains=_ON_IMAGES),
        Command("loupe", "Loupe", ("M",), "item", switch=True, domains=_ON_IMAGES),
        Command("minimap", "Minimap", ("F9",), "item", switch=True),
        Command("item_list", "Item list", ("Ctrl+B",), "bench", switch=True),
        Command("focus", "Move the keyboard between canvas and panels", ("F6",), "bench", listed=False),
        None,
        *_where("text", Command("text_font", "Font for text…", (), "bench")),
        Command("theme.light", "Light", switch=False),
        Command("theme.dark", "Dark", switch=False),
        Command("theme.system", "As the system", switch=False),
    ],
    "&Item": [
        Command("previous", "Previous in the list", ("A",), "bench", repeats=True),
        Command("next", "Next in the list", ("D",), "bench", repeats=True),
        Command("next_to_do", "Next to do", ("N", "Ctrl+Shift+D"), "bench"),
        Command("least_confident", "Offer the least confident predictions first", (), "bench", switch=False),
        Command("skip", "Skip", ("S",), "skippable"),
        Command("park", "Park with a question for an admin…", ("Shift+Q",), "parkable"),
        Command("search", "Search by name", ("/",), "bench"),
        None,
        Command("submit", "Submit", ("Ctrl+Return",), "submittable", "draw"),
        Command("next_finding", "Next finding", ("F8",), "item"),
        Command("nothing", "Nothing here", ("Shift+N",), "editable", "draw"),
        Command("unusable", "Unusable", ("Shift+U",), "editable", "draw"),
        Command("discard", "Set my draft aside", (), "drafted"),
        Command("recall", "Recall my submission", (), "recallable"),
        None,
        Command("approve", "Approve", ("Return",), "approvable", "review", on_canvas=True),
        Command("reject", "Reject…", ("X",), "rejectable", "review"),
        Command("fix", "Fix it myself…", ("Shift+X",), "fixable", "review"),
        Command("stop_fixing", "Back to review, without my fix", (), "fixing"),
        Command("withdraw", "Withdraw my verdict", (), "judged"),
        Command("reopen", "Reopen…", (), "reopenable"),
        None,
        Command("archive_item", "Archive or restore", (), "archivable"),
    ],
    "&Comments": [
        *(
            Command(f"pin.{code}", f"Pin: {title}", (str(digit),), "pinnable", "review")
            for digit, (code, title) in enumerate((*QUICK_REASONS.items(), ("other", "Something else…")), 1)
        ),
        None,
        Command("comment", "Pin a comment…", ("Ctrl+M",), "commentable"),
        Command("reply", "Reply to the pin…", ("F2",), "repliable"),
        Command("next_pin", "Next pin", ("F3",), "pinned"),
        Command("resolve_pin", "Resolve the pin, and go to the next", ("F4",), "resolvable"),
        None,
        Command("answer", "Answer the question…", (), "answerable"),
        Command("unpark", "Withdraw my question", (), "unparkable"),
        Command("questions", "Questions and answers…", (), "team"),
    ],
    "&Dataset": [
        Command("new_dataset", "New dataset…", (), "contributor"),
        Command("export_unannotated", "Export for a model…", (), "dataset"),
        Command("degrade", "Make a degraded copy…", (), "dataset"),
        Command("archive_dataset", "Archive or restore this dataset", (), "dataset"),
        None,
        Command("labels", "Labels…", ("Ctrl+L",), "dataset"),
        Command("rules", "Guideline and quorum…", (), "dataset"),
        Command("rule_versions", "Versions of the guideline and labels…", (), "dataset"),
        None,
        Command("save_filter", "Save the list’s filter…", (), "bench"),
        Command("tag_items", "Split or tag for the listed items…", (), "tagging"),
        Command("assign", "Assign the listed items…", (), "assigning"),
        Command("export_listed", "Export the listed items…", (), "bench"),
        Command("reopen_listed", "Reopen the listed items…", (), "bench"),
        None,
        Command("submit_all", "Submit all my drafts and imports…", (), "dataset"),
        Command("approve_all", "Approve all that I may judge…", (), "team-dataset"),
        None,
        Command("crew", "Designers and validators…", (), "team-dataset"),
        Command("enrol", "Enrol members from a CSV…", (), "enrolling"),
        Command("blind_work", "Unfinished blind work…", (), "leading"),
        Command("set_aside", "Set a validator’s approvals aside…", (), "voiding"),
        Command("audit", "Audit the workspace", (), "workspace"),
    ],
    "&Help": [
        Command("shortcuts", "Shortcuts…", ("F1",)),
        Command("demo", "Open a demo"),
        None,
        Command("menu_add", "Add Truthmark to the desktop’s menu"),
        Command("menu_remove", "Remove it from the desktop’s menu"),
        None,
        Command("diagnosis", "About this installation…"),
    ],
}
