"""The track record and its references, one period at a time."""

import numpy as np


def offsets(values, counts):
    if counts:
        return np.ones(len(values))
    first = values[values > 0][0]
    so_far = [sorted(value for value in values[: now + 1] if value > 0) for now in range(len(values))]
    return np.array([positive[:3][-1] if positive else first for positive in so_far])


def mean(values, weights=None):
    values = np.array(values, float)
    known = ~np.isnan(values)
    return np.average(values[known], weights=weights and np.array(weights)[known]) if known.any() else np.nan


def usual_level(logs, target, year):
    reach = round(year / 26)
    earlier = [(back, target - round(back * year) + step) for back in range(1, 11) for step in range(-reach, reach + 1)]
    earlier = [(back, position) for back, position in earlier if position >= 0]
    return mean([logs[position] for _, position in earlier], [0.5 ** (back / 2) for back, _ in earlier])


def references(values, offsets, lead, year):
    """The trailing mean's and the usual level's forecast from each period."""
    logs = np.log(values + offsets)
    trailing = np.array([mean(logs[max(now + 1 - int(year), 0) : now + 1]) for now in range(len(logs))])
    usual = np.array([usual_level(logs, now + lead, year) for now in range(len(logs))])
    return np.maximum(np.exp([trailing, np.where(np.isnan(usual), trailing, usual)]) - offsets, 0)


def errors(forecasts, values, offsets, lead, year):
    """At the period that each was for."""
    found = np.full(len(values), np.nan)
    for target in range(max(np.argmax(~np.isnan(values)) + int(year), lead), len(values)):
        made = target - lead
        if not np.isnan(values[made]):
            found[target] = abs(np.log(forecasts[made] + offsets[made]) - np.log(values[target] + offsets[made]))
    return found


def weights_at(now, year):
    return 0.5 ** ((now - np.arange(now + 1)) / (2 * year))


def track_record(errors, year):
    """The rows are the errors of the outlook and of both references."""
    if np.isfinite(errors[0, -3 * int(year) :]).sum() < 26:
        return np.nan
    outlook, *others = np.nansum(errors * weights_at(errors.shape[1] - 1, year), axis=1)
    return 1 - outlook / min(others)


def horizon(records):
    if np.isnan(records[0]):
        return np.nan
    return next((lead for lead, record in enumerate(records) if not record >= 0.1), len(records))


def typical_miss(errors, year):
    recent = errors[-3 * int(year) :]
    return np.exp(np.quantile(recent[np.isfinite(recent)], 0.8, method="inverted_cdf"))
