import re
from urllib.parse import unquote, urlsplit

from tests.docs.pages import PAGES, ROOT, anchors_of, spans_of


def links():
    for page in PAGES.values():
        for span in spans_of(page, "link_open", "image"):
            address = urlsplit(span.attrs.get("href") or span.attrs["src"])
            if not address.scheme:
                target = (page.parent / unquote(address.path)).resolve() if address.path else page
                yield page, target, unquote(address.fragment)


def test_links_lead_to_files_and_headings():
    broken = [
        f"{page.name} -> {target.name}#{anchor}"
        for page, target, anchor in links()
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_every_page_and_picture_is_linked_from_another_page():
    linked = {target for page, target, _ in links() if target != page}
    files = {path for path in (ROOT / "docs").rglob("*") if path.suffix in (".md", ".png", ".svg")}
    assert sorted(path.name for path in files - linked) == []


def test_the_files_of_the_project_that_the_text_names_exist():
    folders = "annotators|app|benchmarks|docs|resources|review|scripts|storage|tests"
    missing = [
        f"{page.name}: {span.content}"
        for page in PAGES.values()
        for span in spans_of(page, "code_inline")
        if (named := re.match(rf"(?:{folders})/[\w./-]+(?= |$)", span.content))
        and not (ROOT / named[0]).exists()
    ]
    assert missing == []
