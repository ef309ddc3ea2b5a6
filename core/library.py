"""Data sets by name: published, uploaded or simulated. A name is never a path or an address."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from datetime import date
from weakref import WeakValueDictionary

from . import environment
from .data import uploads
from .data.dataset import Dataset
from .data.published import downloads, failures, outages, refreshing
from .data.published.sources import BUILTIN, SOURCES, Source
from .errors import InputError, UnavailableError
from .phrases import counted
from .simulation import simulated

REMEDY = "To get the missing data, run “epihorizon fetch”, or set EPIHORIZON_MIRROR to a copy."

# Requests that overlap share an upload's table. It goes with the last of them, so a deleted one cannot linger.
_uploads_in_use: WeakValueDictionary[tuple[str, int, int], Dataset] = WeakValueDictionary()


def load(name: str) -> Dataset:
    _update([name])
    return _at_hand(name)


def signals_named(names: Sequence[str]) -> list[str]:
    """The names, with an upload's id spelled out as those of its signals."""
    return list(dict.fromkeys(signal for name in names for signal in _signals_of(name)))


def _signals_of(name: str) -> list[str]:
    with suppress(InputError):  # loading it will say what is wrong
        if uploads.ID.fullmatch(name) and environment.uploads_enabled():
            return list(uploads.find(name).signals)
    return [name]


def load_available(names: Sequence[str]) -> tuple[list[Dataset], dict[str, str]]:
    """The named data sets that can be had, and the title of each other one with its cause.

    A cause is a clause with no full stop, such as "the server timed out".
    """
    names = signals_named(names)
    _update(names)
    loaded = []
    missing = {}
    for name in names:
        try:
            loaded.append(_at_hand(name))
        except InputError as error:
            if name in SOURCES:
                missing[SOURCES[name].title] = _why_missing(SOURCES[name])
            else:
                # Not its name: an upload's id must stay out of reports.
                missing[f"Data set {names.index(name) + 1}"] = _as_clause(error)
    return loaded, missing


def load_named(names: Sequence[str], defaults: Sequence[str]) -> tuple[list[Dataset], dict[str, str]]:
    """`load_available` for the names or else the defaults. If no default can be had, the built-in data stand in."""
    wanted = names or defaults
    for name in wanted:
        if name not in SOURCES and not name.startswith("upload-"):
            _at_hand(name)  # a wrong name is a mistake, not an outage
    loaded, missing = load_available(wanted)
    if loaded or not wanted:
        return loaded, missing
    return [_at_hand(name) for name in names or (BUILTIN if len(defaults) > 1 else defaults)], missing


def remedy(missing: Mapping[str, str]) -> list[str]:
    """How to get those of the `missing` data sets, by title and cause, that have not been downloaded."""
    if not any(source.url and missing.get(source.title) == _why_missing(source) for source in SOURCES.values()):
        return []
    return [REMEDY]


def notices(datasets: Sequence[Dataset]) -> list[str]:
    """Sentences for the reader of these data: failed refreshes, and faults that may remain."""
    sentences = []
    refreshed = []
    for source in dict.fromkeys(SOURCES[dataset.name] for dataset in datasets if dataset.name in SOURCES):
        failure = failures.last(source.file)
        if refreshing.is_under_way(source):
            refreshed.append(source)
        elif failure and downloads.kept(source) and not downloads.is_current(source):
            day = date.fromtimestamp(downloads.downloaded_at(source))
            sentences.append(
                f"{source.title} could not be refreshed: {failure.cause}. "
                "It is tried again within the hour, or at once by “epihorizon fetch”. "
                f"These are the data downloaded on {day.day} {day:%B %Y}."
            )
        if disputed := max(dataset.disputed for dataset in datasets if dataset.name == source.name):
            sentences.append(f"{source.title} has {counted(disputed, 'gap')} where the publisher’s rows disagree.")
        absent = [SOURCES[name] for name in source.outage_witnesses if downloads.kept(SOURCES[name]) is None]
        if absent:
            sentences.append(
                f"{source.title} may show a reporting outage as zeros. Outages are found with the help of "
                f"{absent[0].title}, which are not available: {_why_missing(absent[0])}."
            )
    if refreshed:
        sentences.append(
            "Newer data are being downloaded. Until they arrive, these numbers are from the last download."
        )
    return sentences


def may_have_changed(datasets: Sequence[Dataset], since: float) -> bool:
    """Whether a download of any of these data is under way, or has ended after that time."""
    sources = [SOURCES[dataset.name] for dataset in datasets if dataset.name in SOURCES]
    return any(refreshing.is_under_way(one) or (one.url and downloads.downloaded_at(one) > since) for one in sources)


def holds_upload(upload_id: str) -> bool:
    """Whether a table of this upload is in memory."""
    return any(uploads.id_in(version[0]) == upload_id for version in _uploads_in_use.copy())


def _update(names: Sequence[str]) -> None:
    published = [SOURCES[name] for name in names if name in SOURCES]
    refreshing.update([*published, *(SOURCES[name] for source in published for name in source.outage_witnesses)])


def _at_hand(name: str) -> Dataset:
    if name in SOURCES:
        return _published(SOURCES[name])
    if name.startswith("upload-") and environment.uploads_enabled():
        return _uploaded(name)
    if name.partition(":")[0] == simulated.NAME:
        return simulated.simulate(simulated.Scenario.named(name))
    raise InputError(f"There is no data set “{name[:60]}”. Choose from: {', '.join([*SOURCES, simulated.NAME])}.")


def _published(source: Source) -> Dataset:
    dataset = downloads.kept(source)
    if dataset is None:
        raise UnavailableError(
            f"{source.title} ({source.name}) is not available: {_why_missing(source)}. Try again in a moment, run "
            f"“epihorizon fetch”, or set EPIHORIZON_MIRROR to a folder or address that holds {source.file}. "
            "Measles and pertussis are built in."
        )
    witnesses = [downloads.kept(SOURCES[name]) for name in source.outage_witnesses]
    return outages.as_gaps(dataset, *witnesses) if witnesses and all(witnesses) else dataset


def _uploaded(name: str) -> Dataset:
    upload = uploads.find(name)
    try:
        status = upload.path.stat()
    except FileNotFoundError:
        raise InputError("This uploaded data set was deleted just now.") from None
    version = (name, status.st_mtime_ns, status.st_ino)
    return _uploads_in_use.get(version) or _uploads_in_use.setdefault(version, upload.dataset(name))


def _why_missing(source: Source) -> str:
    failure = failures.last(source.file)
    return failure.cause if failure else "it is still being downloaded"


def _as_clause(error: InputError) -> str:
    first_sentence = str(error).partition(". ")[0].removesuffix(".")
    return first_sentence[:1].lower() + first_sentence[1:]
