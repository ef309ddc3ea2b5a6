"""The forecast horizon, written as its definition reads. Each forecast is handed only the values before it."""

import math

import numpy as np


def mean(values):
    known = [value for value in values if not math.isnan(value)]
    return sum(known) / len(known) if known else math.nan


def to_logs(values, counts):
    logs = []
    for now, value in enumerate(values):
        offset = 1 if counts else min((earlier for earlier in values[: now + 1] if earlier > 0), default=math.nan)
        logs.append(math.log(value + offset) if value >= 0 else math.nan)
    return logs


def usual(known, position, year):
    total = weights = 0
    for years_back in range(1, 11):
        centre = position - round(years_back * year)
        for near in range(max(centre - 2, 0), centre + 3) if centre >= 0 else []:
            if not math.isnan(known[near]):
                total += 0.5 ** (years_back / 2) * known[near]
                weights += 0.5 ** (years_back / 2)
    return total / weights if weights else math.nan


def smoothed(values, constant):
    level = math.nan
    for value in values:
        if not math.isnan(value):
            level = value if math.isnan(level) else (1 - constant) * level + constant * value
    return level


def damped_trend(known, lead):
    level = math.nan
    slope = 0
    for value in [*known, *[math.nan] * lead]:
        slope *= 0.8
        level = value if math.isnan(level) else level + slope
        if not math.isnan(value):
            slope += 0.3 * 0.6 * (value - level)
            level += 0.6 * (value - level)
    return level


def candidates(known, lead, year):
    """The two references, then the others."""
    trailing = mean(known[-int(year) :])
    then = usual(known, len(known) - 1 + lead, year)
    departures = [value - usual(known, position, year) for position, value in enumerate(known)]
    reference = trailing if math.isnan(then) else then
    made = [trailing, reference]
    for constant in (1, 0.6, 0.3, 0.1):
        level = smoothed(known, constant)
        departure = level - reference if math.isnan(then + departures[-1]) else smoothed(departures, constant)
        for relaxing in (1, 0.9, 0.7):
            made += [trailing + relaxing**lead * (level - trailing), reference + relaxing**lead * departure]
    return [*made, damped_trend(known, lead)]


def weights_at(now, year):
    return 0.5 ** ((now - np.arange(now + 1)) / (2 * year))


def errors(logs, lead, year):
    """Of the chosen candidate and the chosen reference, by the period forecast."""
    missed = np.full((len(logs), 27), np.nan)
    for origin in range(len(logs) - lead):
        if not math.isnan(logs[origin]):
            missed[origin + lead] = np.abs(logs[origin + lead] - np.array(candidates(logs[: origin + 1], lead, year)))
    chosen = np.full((2, len(logs)), np.nan)
    best = [0, 0]
    first_scored = np.flatnonzero(~np.isnan(logs))[0] + int(year)
    for origin in range(len(logs) - lead):
        past = np.nansum(weights_at(origin, year)[:, None] * missed[: origin + 1], axis=0)
        for row, offered in enumerate([past, past[:2]]):
            if offered.min() < offered[best[row]] - 1e-12:  # a tie leaves the choice as it was
                best[row] = np.flatnonzero(offered <= offered.min() + 1e-12)[0]
            if origin + lead >= first_scored:
                chosen[row, origin + lead] = missed[origin + lead, best[row]]
    return chosen


def track_record(simple, reference, year):
    if np.isfinite(simple[-3 * int(year) :]).sum() < 26:
        return math.nan
    weights = weights_at(len(simple) - 1, year)
    return 1 - np.nansum(weights * simple) / np.nansum(weights * reference)


def horizon(records):
    if math.isnan(records[0]):
        return math.nan
    return next((lead for lead, record in enumerate(records) if not record >= 0.1), len(records))


def typical_miss(missed, year):
    recent = missed[-3 * int(year) :]
    return math.exp(np.quantile(recent[~np.isnan(recent)], 0.8, method="inverted_cdf"))
