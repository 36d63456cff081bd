"""Small InkML files, and short ways to convert them."""

from annotators.core.formats import WriteOptions
from annotators.core.report import Report
from annotators.domains.ink.elements import Relation, Symbol
from review.datasets.files import ReadRequest, convert, reading

X_SQUARED = '<msup><mi xml:id="x_1">x</mi><mn xml:id="2_1">2</mn></msup>'


def group(label, *strokes, href=None, more=""):
    href = f"{label}_1" if href is None else href
    link = f'<annotationXML href="{href}"/>' if href else ""
    views = "".join(f'<traceView traceDataRef="{stroke}"/>' for stroke in strokes)
    return f'<traceGroup><annotation type="truth">{label}</annotation>{views}{link}{more}</traceGroup>\n'


def ink(body):
    return f'<ink xmlns="http://www.w3.org/2003/InkML">\n{body}</ink>\n'


def inkml(math=X_SQUARED, groups=None, strokes=3, latex="$x^2$", notes=""):
    groups = [group("x", 0, 1), group("2", 2)] if groups is None else groups
    layout = f'<math xmlns="http://www.w3.org/1998/Math/MathML">{math}</math>'
    return ink(
        (f'<annotation type="truth">{latex}</annotation>\n' if latex else "")
        + notes
        + (f'<annotationXML type="truth">{layout}</annotationXML>\n' if math else "")
        + "".join(f'<trace id="{n}">{10 * n}.50 0 7, {10 * n + 8} 20 09</trace>\n' for n in range(strokes))
        + f'<traceGroup><annotation type="truth">Segmentation</annotation>\n{"".join(groups)}</traceGroup>\n'
    )


def bare(strokes=3, latex=""):
    return inkml("", [], strokes, latex)


def load(path, key=None, domain=None):
    """The format, the samples by name, and the report."""
    report = Report()
    with reading(ReadRequest(path, key, domain), report) as (found, collection):
        return found, {sample.name: sample for sample in collection.samples}, report


def converted(path, out, key, **options):
    report = Report()
    convert(ReadRequest(path), out, key, WriteOptions(**options), report)
    return report


def said(report):
    return "\n".join(map(str, report.findings))


def facts(document):
    """Symbols and relations by their strokes, whatever their ids and order."""
    symbols = {symbol.id: symbol for symbol in document.of_kind(Symbol)}
    return (
        {symbol.strokes: symbol.label for symbol in symbols.values()},
        {(symbols[r.start].strokes, r.label, symbols[r.end].strokes) for r in document.of_kind(Relation)},
    )


def links(document):
    names = {symbol.id: symbol.label for symbol in document.of_kind(Symbol)}
    return sorted(f"{names[r.start]} {r.label} {names[r.end]}" for r in document.of_kind(Relation))
