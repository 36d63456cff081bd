"""Reads Truthmark XML strictly: what it does not know is an error, since it would otherwise be lost."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Final, NamedTuple

from annotators.core import guideline
from annotators.core.document import Element
from annotators.core.domain import Domain
from annotators.core.errors import InputError
from annotators.core.files import names
from annotators.core.files.assembly import Entry, Samples, skim_entries
from annotators.core.files.decoding import Node, parse_xml, shortened
from annotators.core.files.gathering import Gathering, check_name
from annotators.core.files.ink_assembly import InkSamples
from annotators.core.files.lookup import Match
from annotators.core.files.tree import Tree
from annotators.core.formats import ReadOptions
from annotators.core.labels import LabelSet
from annotators.core.native.layout import DATASET_FILE, ROOT, VERSION, Dataset, Item, SourceFile
from annotators.core.native.notation import BadNode, read_struct
from annotators.core.report import Report
from annotators.core.samples import Collection

_MOST_TAGS: Final = 1000


class _Unsupported(Exception):
    """A message and a file. It stops the whole reading: the other files of the set will be no better."""


class _Facts(NamedTuple):
    domain: str
    # None for a dataset's file. A fault is told only once the domain has been found to be the set's.
    item: tuple[str, SourceFile] | InputError | None


def _is_ours(signs: frozenset[str]) -> bool:
    return ROOT in signs


def detect(tree: Tree) -> bool:
    return tree.holds(".xml", _is_ours)


def read(domains: Mapping[str, Domain], tree: Tree, options: ReadOptions, report: Report) -> Collection:
    files = tree.claim(".xml", _is_ours)
    if tree.only and (companion := tree.find(DATASET_FILE)):
        files.append(companion)
    keys = tuple(domains)
    domain: Domain | None = None
    datasets: dict[str, Dataset] = {}
    readers = {key: partial(_read_item, tree, key, one.element_types) for key, one in domains.items()}

    def entries_of(file: str, facts: _Facts) -> list[Entry]:
        nonlocal domain
        domain = domain or domains[facts.domain]
        if facts.domain != domain.key:
            raise InputError(f"This file is for “{facts.domain}”, and the others for “{domain.key}”.")
        if isinstance(facts.item, InputError):
            raise facts.item
        if facts.item:
            return [_entry(tree, file, *facts.item, readers[domain.key], datasets)]
        with _placed_in(file):
            datasets[names.folder_of(file)] = _dataset(_open(tree, file, keys, Report())[1], domain)
        return []

    # Dataset files come first, because item names start from their folders.
    files.sort(key=lambda file: names.base_of(file).lower() != DATASET_FILE)
    try:
        entries = skim_entries(tree, files, partial(_skim, keys), entries_of, report)
    except _Unsupported as error:
        raise InputError(*error.args) from None
    first, *others = datasets.values() or [Dataset()]
    labels = LabelSet(
        first.labels, next((d.grammar for d in datasets.values() if d.grammar), ""), first.language
    )
    for other in others:
        labels = labels.merged(other.labels)
    assemble = InkSamples if domain and domain.source == "ink" else Samples
    samples = assemble(tree, entries, options, report, apart=True)
    key = domain.key if domain else ""
    pictures = _pictures(tree, next(iter(datasets), ""), first.guideline, report)
    return Collection(
        key, samples, labels, first.name, first.guideline, first.licence, samples.size, pictures
    )


def _pictures(tree: Tree, folder: str, text: str, report: Report) -> dict[str, bytes]:
    pictures = {}
    for name in guideline.picture_names(text)[: guideline.MAX_PICTURES]:
        try:
            if not (file := tree.find(names.under(folder, name))):
                raise InputError("The file was not found.")
            data = tree.first_bytes(file, guideline.MAX_PICTURE_BYTES + 1)
            guideline.check_picture(name, data)
            pictures[name] = data
        except InputError as error:
            report.warn(names.under(folder, name), f"The guideline will lack this picture. {error.message}")
    return pictures


@contextmanager
def _placed_in(file: str) -> Iterator[None]:
    try:
        yield
    except BadNode as error:
        raise InputError(error.message, f"{file}:{error.line}") from error


def _skim(domains: tuple[str, ...], tree: Tree, file: str, report: Report) -> _Facts:
    with _placed_in(file):
        key, node = _open(tree, file, domains, report)
    try:
        with _placed_in(file):
            return _Facts(key, None if node.tag == "dataset" else _name_and_source(node, key))
    except InputError as error:
        return _Facts(key, error)


def _open(tree: Tree, file: str, domains: tuple[str, ...], report: Report) -> tuple[str, Node]:
    root = parse_xml(tree.read(file), file, report)
    version, key = root.get("version", "").strip(), root.get("domain", "")
    if root.tag != ROOT or not (version.isdecimal() and len(version) < 9 and int(version) and key):
        raise BadNode(f"The file must start with <{ROOT}>, which states a version and a domain.", root)
    if int(version) > VERSION:
        message = f"This is version {version} of the format; this Truthmark reads version {VERSION}."
        raise _Unsupported(f"{message} Update the program.", file)
    if key not in domains:
        message = f"This Truthmark has no domain “{shortened(key)}”, only {', '.join(domains)}."
        raise _Unsupported(f"{message} Update the program.", file)
    if len(root) != 1 or root[0].tag not in ("item", "dataset"):
        raise BadNode(f"<{ROOT}> must hold one <item> or one <dataset>.", root)
    return key, root[0]


def _dataset(node: Node, domain: Domain) -> Dataset:
    dataset: Dataset = read_struct(node, Dataset)
    check_name(dataset.name)
    for label in dataset.labels:
        check_name("".join([label.name, *label.former_names, *(a.name for a in label.attributes)]))
    LabelSet(dataset.labels).validate()
    if dataset.grammar and domain.check_grammar:
        try:
            domain.check_grammar(dataset.grammar)
        except InputError as error:
            raise BadNode(f"The grammar cannot be used. {error.message}", node) from error
    return dataset


def _item(node: Node, domain: str) -> tuple[Item, list[Node]]:
    holder = node.find(f"document/{domain}")
    if holder is not None and (document := holder.getparent()) is not None:
        document.remove(holder)
    return read_struct(node, Item), [] if holder is None else list(holder)


def _name_and_source(node: Node, domain: str) -> tuple[str, SourceFile]:
    item, _ = _item(node, domain)
    check_name(item.name)
    if {"", ".", ".."} & set(item.name.split("/")) or ".." in names.tidy(item.name).split("/"):
        raise BadNode(f"The name “{shortened(item.name)}” is not a path below the dataset's folder.", node)
    _check_tags(item, node)
    return item.name, item.source


def _entry(
    tree: Tree,
    file: str,
    stated: str,
    source: SourceFile,
    read: Callable[[Gathering], None],
    datasets: Mapping[str, Dataset],
) -> Entry:
    root = next((folder for folder in names.folders_above(file) if folder in datasets), None)
    if root is None:
        name = names.under(names.folder_of(file), names.base_of(stated))
    else:
        name = names.under(root, stated)
    image = tree.find(names.inside(names.folder_of(file), source.file))
    return Entry(
        file,
        Match(image) if image else None,
        name,
        read,
        (source.width, source.height),
        page=source.page,
        sha256=source.sha256,
    )


def _check_tags(item: Item, node: Node) -> None:
    if len(item.tags) > _MOST_TAGS:
        raise BadNode(f"An item can have at most {_MOST_TAGS:,} tags.", node)
    if len({tag.name for tag in item.tags if tag.name.strip()}) < len(item.tags):
        raise BadNode("Each tag of an item needs a name of its own.", node)
    for tag in item.tags:
        check_name(tag.name + tag.value)


def _read_item(tree: Tree, domain: str, element_types: tuple[type[Element], ...], found: Gathering) -> None:
    # The first pass over the file has reported on its encoding.
    item, nodes = _item(parse_xml(tree.read(found.where), found.where, Report())[0], domain)
    found.provenance = item.provenance
    found.tags = tuple(sorted((tag.name, tag.value) for tag in item.tags))
    if item.document is None:
        found.annotated = False
        return
    found.answer, found.properties = item.document.answer, item.document.properties
    found.expect(len(nodes))
    kinds = {str(kind.__struct_config__.tag): kind for kind in element_types}
    places: dict[str, str] = {}
    for node in nodes:
        try:
            with _placed_in(found.where):
                if node.tag not in kinds:
                    raise InputError(f"The domain “{domain}” has no element <{node.tag}>.")
                element = _element(node, kinds[node.tag])
                found.add(element)
                places[element.id] = f"{found.where}:{node.sourceline}"
        except InputError as error:
            found.skip(f"{found.where}:{node.sourceline}", error)
    _drop_loose_links(found, places)


def _element(node: Node, kind: type[Element]) -> Element:
    element: Element = read_struct(node, kind)
    if kind.own_labels and element.label not in kind.own_labels:
        allowed = ", ".join(kind.own_labels)
        raise InputError(f"<{node.tag}> has the label “{shortened(element.label)}”, not one of {allowed}.")
    return element


def _drop_loose_links(found: Gathering, places: Mapping[str, str]) -> None:
    linkable = {element.id for element in found.elements.values() if not element.ends}
    for element in list(found.elements.values()):
        if missing := [end for end in element.ends if end not in linkable]:
            problem = "a link itself" if missing[0] in places else "not in the file"
            message = f"<{element.kind}> links “{shortened(missing[0])}”, which is {problem}."
            found.skip(places[element.id], InputError(message))
            del found.elements[element.id]
