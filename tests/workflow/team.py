"""A small team at work on the dataset "plans", through the ordinary workflow."""

from contextlib import contextmanager
from itertools import count

import pytest

from annotators.core.document import Document
from annotators.core.labels import LabelSet
from annotators.core.report import Report
from annotators.core.samples import Collection
from review.datasets import exporting
from review.datasets.importing import ImportRequest, ImportResult, import_collection
from review.workflow import audit, datasets, drafts, items, members, revisions, verdicts
from review.workflow.errors import Refused
from review.workflow.workspace import Workspace
from storage import addresses, attempts
from tests.formats.making import box, picture, sample

ROLES = {
    "contributor": ["contributor"],
    "designer": ["designer"],
    "both": ["designer", "validator"],
    "first": ["validator"],
    "second": ["validator"],
}
PAGES = ("p1.png", "p2.png", "p10.png")


def drawing(boxes=1, label="door"):
    return Document(
        tuple(box((10.0 * at, 30.0, 10.0 * at + 8, 70.0), label, f"e{at}") for at in range(boxes))
    )


def bare(name, shade=200):
    return sample(name, data=picture(shade=shade), document=None)


@contextmanager
def refused(code):
    with pytest.raises(Refused) as caught:
        yield caught
    assert caught.value.code == code


def password_of(name):
    return f"the {name}'s p@ss/word"


def found_team(location):
    with Workspace.create(location, "lead", founder_password=password_of("lead")) as workspace:
        lead = workspace.acting_as("lead")
        for name, roles in ROLES.items():
            members.add_member(lead, name, roles, password=password_of(name))
        datasets.create(lead, "plans", labels=LabelSet.named(["door", "window"]))
        Team(workspace).bring(*(bare(name, shade) for shade, name in enumerate(PAGES)))


class Team:
    def __init__(self, workspace, dataset_name="plans"):
        self.workspace, self.dataset_name = workspace, dataset_name
        self._boxes = count(1)
        self._logins = {workspace.login: workspace}

    def __getattr__(self, name):
        if name != "lead" and name not in ROLES:
            raise AttributeError(name)
        setattr(self, name, self.acting_as(name))
        return getattr(self, name)

    def acting_as(self, name):
        """On a server each member logs in for themselves."""
        if self.workspace.login is None:
            return self.workspace.acting_as(name)
        if name not in self._logins:
            self._logins[name] = self.open_as(name)
        return self._logins[name].acting_as(name)

    def open_as(self, name):
        location = self.workspace.location
        if self.workspace.login is not None:
            location = addresses.with_login(location, name)
        return Workspace.open(location, password_of(name))

    def enrol(self, name, roles):
        """The login may be left from an earlier test on the same server."""
        members.add_member(self.lead, name, roles, password=password_of(name), existing_login=True)
        return self.acting_as(name)

    def close(self):
        for workspace in self._logins.values():
            workspace.close()

    @property
    def dataset(self):
        return datasets.named(self.workspace, self.dataset_name)

    def member(self, name):
        return self.workspace.member_named(name)

    def item(self, name="p1"):
        return items.named(self.workspace, self.dataset, name)

    def view(self, actor=None, name="p1"):
        return items.view(actor or self.designer, self.item(name).id)

    def work(self, document=None, name="p1", **more):
        item = self.item(name)
        document = drawing(next(self._boxes) % 15 + 1) if document is None else document
        return drafts.Work(item.id, item.head, document, **more)

    def submit(self, actor=None, name="p1", document=None, **more):
        revisions.submit(actor or self.designer, self.work(document, name, **more))
        return self.item(name)

    def approve(self, item):
        return verdicts.approve(self.second, verdicts.approve(self.first, item))

    def validate(self, name="p1", document=None):
        return self.approve(self.submit(self.designer, name, document))

    def bring(self, *samples, actor=None, report=None, **request):
        """Imports samples, and returns the result and the errors."""
        report, result = report or Report(), ImportResult()
        asked = ImportRequest(request.pop("dataset", self.dataset_name), **request)
        import_collection(actor or self.lead, asked, Collection("boxes", samples), report, result)
        return result, [str(finding) for finding in report.findings if finding.severity == "error"]

    def exported(self, include_unvalidated=False, member=None):
        """The samples by name, and the reasons for what is left out."""
        selection = exporting.Selection(self.dataset.id, include_unvalidated, member and member.member_id)
        with exporting.snapshot((member or self).workspace, selection, Report()) as (collection, contents):
            return {one.name: one for one in collection.samples}, dict(contents.left_out)

    def faults(self):
        return faults_in(self.workspace)


def faults_in(workspace):
    report = Report()
    audit.audit(workspace, report)
    return [str(finding) for finding in report.findings]


def attempts_in(workspace, dataset_id):
    return workspace.store.at_once(lambda tx: attempts.of_dataset(tx, dataset_id))


def attempts_on(workspace, item_id):
    return workspace.store.at_once(lambda tx: attempts.of_item(tx, item_id))
