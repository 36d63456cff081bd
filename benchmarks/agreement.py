"""CPU seconds to match and merge two designers' 10,000 boxes. Run: python -m benchmarks.agreement"""

import random
import time

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.core.merging import compared, merged
from annotators.domains.boxes import DOMAIN
from annotators.domains.boxes.shapes import Box


def drawn(seed: int, spacing: float, count: int = 10_000) -> Document:
    chance, boxes = random.Random(seed), []
    for at in range(count):
        x, y = (spacing * place + chance.uniform(-2, 2) for place in divmod(at, 100))
        boxes.append(
            Box(x, y, x + 30, y + 30, id=str(at), label="door" if chance.random() < 0.95 else "sink")
        )
    return Document(tuple(boxes))


def main() -> None:
    setting = Setting(None, LabelSet())
    compared(DOMAIN, drawn(1, 1, 9), drawn(2, 1, 9), setting)
    for name, spacing in (("apart", 40), ("crowded", 6)):
        first, second, began = drawn(1, spacing), drawn(2, spacing), time.process_time()
        versions = compared(DOMAIN, first, second, setting)
        matched = time.process_time()
        merged(versions, dict.fromkeys(range(len(versions.disputes)), "second"))
        print(f"{name}: match {matched - began:.2f} s, merge {time.process_time() - matched:.2f} s")


if __name__ == "__main__":
    main()
