"""The `as_of` setting, and what is said about revisions.

An analysis takes it up by naming `AsKnown` first among its settings' bases, and adding `sentences` to its findings.
"""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from ..data.dataset import Dataset
from ..data.revisions import known_on, usual_rises
from ..errors import InputError
from ..kinds import Day
from ..phrases import listed
from ..settings import option
from . import formats
from .definition import AnalysisSettings, Datasets

NOTHING_YET = "nothing is reported by then"


def _if_begun(day: str, datasets: Datasets) -> str | None:
    return day if any(dataset.period.dated and dataset.ended_by(day).any() for dataset in datasets) else None


@dataclass(frozen=True, kw_only=True)
class AsKnown(AnalysisSettings):
    as_of: str | None = option(
        None,
        Day("12-31"),
        "As of",
        "Use the data as they were known on this date. If no version of then was kept, today’s values are cut there.",
        carried=True,
        reset_by=("data",),
        survives=_if_begun,
    )

    @property
    def known_by(self) -> str | None:
        """None leaves the data as they are."""
        return self.as_of

    def reason_to_leave_out(self, dataset: Dataset) -> str:
        if self.known_by and dataset.period.dated:
            try:
                known_on(dataset, self.known_by)
            except InputError:
                return NOTHING_YET
        return super().reason_to_leave_out(dataset)

    def shape(self, dataset: Dataset) -> Dataset:
        return super().shape(known_on(dataset, self.known_by) if self.known_by else dataset)


def sentences(datasets: Datasets, place_in: Callable[[Dataset], str | None]) -> list[str]:
    """Which data are as since revised, and whose last values are usually raised in the place that is shown."""
    said = []
    if revised := [formats.inside_sentence(dataset.title) for dataset in datasets if dataset.since_revised]:
        said.append(f"The values of {listed(revised)} are as since revised, not as they were known then.")
    # Data sets share a sentence where it is about the same period and place.
    amounts = defaultdict(list)
    for dataset in datasets:
        place = place_in(dataset)
        if place is None:
            continue
        where = formats.subject(dataset, [place]).removeprefix(dataset.title)
        noun = dataset.period.noun
        for rise in usual_rises(dataset, place):
            when = f"the {noun} before the last" if rise.periods_back else f"the last {noun}"
            amounts[when + where].append(f"{rise.share:.0%} for {formats.inside_sentence(dataset.title)}")
    raised = [f"Late reports usually raise {what} by about {listed(shares)}." for what, shares in amounts.items()]
    return [*said, " ".join(raised)] if raised else said


def origin(dataset: Dataset) -> list[str]:
    """The reader's note on data that were asked for as of a date."""
    if dataset.since_revised:
        return ["No version of that date is in the file, so the values are as since revised."]
    return [f"Later versions than that of {dataset.version} are left out."] if dataset.version else []
