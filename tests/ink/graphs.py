"""Small label graphs, and InkML for one of them."""

# x squared, with an x of two strokes.
SQUARE = "O, x_1, x, 1.0, 0, 1\nO, 2_1, 2, 1.0, 2\nR, x_1, 2_1, Sup, 1.0\n"
MISNAMED = SQUARE.replace(", x,", ", y,")
MISPLACED = SQUARE.replace("Sup", "Right")
# The root of a + b as a strict tree, and as CROHME has it.
STRICT_ROOT = """O, r, \\sqrt, 1.0, 0
O, a, a, 1.0, 1
O, p, +, 1.0, 2
O, b, b, 1.0, 3
R, r, a, Inside, 1.0
R, a, p, Right, 1.0
R, p, b, Right, 1.0
"""
ROOT = STRICT_ROOT + "R, r, p, Inside, 1.0\n"
_GROUPS = "".join(
    f'<traceGroup><annotation type="truth">{label}</annotation><traceView traceDataRef="{at}"/>'
    f'<annotationXML href="m{at}"/></traceGroup>'
    for at, label in enumerate(("\\sqrt", "a", "+", "b"))
)
# Its last stroke is in no symbol.
ROOT_INKML = f"""<ink xmlns="http://www.w3.org/2003/InkML">
<annotationXML type="truth"><math xmlns="http://www.w3.org/1998/Math/MathML">
<msqrt xml:id="m0"><mi xml:id="m1">a</mi><mo xml:id="m2">+</mo><mi xml:id="m3">b</mi></msqrt>
</math></annotationXML>
{"".join(f'<trace id="{at}">{10 * at} 0, {10 * at + 5} 9</trace>' for at in range(5))}
<traceGroup><annotation type="truth">Segmentation</annotation>{_GROUPS}</traceGroup>
</ink>
"""


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder
