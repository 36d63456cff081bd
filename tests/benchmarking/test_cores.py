import pickle

import pytest

from annotators.core.report import Report
from review.benchmark import reports, scoring
from review.benchmark.protocols import all_protocols
from tests.benchmarking.systems import careless, examples, truth_of


@pytest.mark.parametrize("key", all_protocols())
def test_each_protocol_can_be_sent_to_another_process_and_scores_the_same(key, monkeypatch):
    def scored():
        report = Report()
        return reports.scores_json(scoring.score_against(truth, results, report), report.findings)

    def sent(value):
        return pickle.loads(pickle.dumps(value))

    truth, results = truth_of(key), list(careless(examples(key).samples))
    expected = scored()
    monkeypatch.setattr(
        scoring,
        "in_order",
        lambda work, jobs, _, progress: (sent(sent(work)(sent(j), progress)) for j in jobs),
    )
    assert scored() == expected
