"""How long comparing two revisions of 10,000 elements takes."""

import time

from annotators.core.checks import Setting
from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.domains import all_domains
from annotators.domains.boxes.shapes import Box
from review.quality.differences import compare


def page(prefix: str = "", shifted: int = 0) -> Document:
    places = ((at, at % 100 * 30.0 + (at < shifted), at // 100 * 20.0) for at in range(10_000))
    return Document(tuple(Box(x, y, x + 25, y + 15, id=f"{prefix}{at}", label="word") for at, x, y in places))


def main() -> None:
    cases = {"10 moved": page(shifted=10), "all moved": page(shifted=10_000), "new ids": page("new", 10)}
    for name, after in cases.items():
        before, began = page(), time.process_time()
        found = compare(all_domains()["boxes"], before, after, Setting(None, LabelSet(), None))
        print(f"{name}: {len(found.differences)} differences in {time.process_time() - began:.2f} s of CPU")


if __name__ == "__main__":
    main()
