"""Times a comparison of two systems on generated truth: python benchmarks/comparing.py [SYMBOLS [SCENES]]"""

import random
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from annotators.core.document import Document
from annotators.core.report import Progress, Report
from annotators.core.samples import Sample
from annotators.domains.boxes.shapes import Box, WholeImage
from review.benchmark import scoring, truths
from review.benchmark.comparing import Comparison, System, analyse
from review.benchmark.intervals import Bootstrap
from review.benchmark.protocols import parameters_of, protocol_named

T = TypeVar("T")


def symbols(count: int, wrong: float) -> list[Sample]:
    """One of 50 symbols each."""
    chance = random.Random(wrong)
    labels = (chance.randrange(50) if chance.random() < wrong else at % 50 for at in range(count))
    documents = (Document((WholeImage(id="a", label=f"s{label}"),)) for label in labels)
    return [Sample(f"{at}.png", 512, 512, document, None) for at, document in enumerate(documents)]


def scenes(count: int, wrong: float) -> list[Sample]:
    """Ten boxes of 20 classes each."""
    chance = random.Random(wrong)

    def box(image: int, at: int) -> Box:
        x = 60 * at + 40 * wrong * chance.random()
        label = chance.randrange(20) if chance.random() < wrong else (image + at) % 20
        return Box(x, 0, x + 50, 50, id=str(at), label=f"c{label}", confidence=chance.random())

    documents = (Document(tuple(box(image, at) for at in range(10))) for image in range(count))
    return [Sample(f"{at}.png", 700, 60, document, None) for at, document in enumerate(documents)]


def timed(title: str, work: Callable[[], T]) -> T:
    began = time.process_time()
    result = work()
    print(f"  {title}: {time.process_time() - began:.1f} s of CPU")
    return result


def measure(key: str, make: Callable[[float], list[Sample]]) -> None:
    protocol, (true, *given) = protocol_named(key), map(make, (0, 0.1, 0.3))
    print(f"{key}, {len(true):,} items")

    def score() -> Comparison:
        truth = truths.of_samples(true, protocol, parameters_of(protocol.metric, {}), Report())
        scores = (scoring.score_against(truth, one, Report(), keep=True) for one in given)
        made = Comparison(truth, [System(str(at), one) for at, one in enumerate(scores)])
        made.worst_first()
        analyse(made, Bootstrap(0), Progress())
        return made

    comparison = timed("figures, confusions and the worst items", score)
    timed("intervals", partial(analyse, comparison, Bootstrap(), Progress()))


if __name__ == "__main__":
    sizes = [*map(int, sys.argv[1:]), *(100_000, 1_000)[len(sys.argv) - 1 :]]
    measure("grec", partial(symbols, sizes[0]))
    measure("coco", partial(scenes, sizes[1]))
