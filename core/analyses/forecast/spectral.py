"""The measure of predictability that forecasters use."""

import numpy as np

from ...arrays import Floats


def spectral_predictability(windows: Floats) -> Floats:
    """1 − the normalised entropy of each row's periodogram of log(1 + x), with its gaps interpolated."""
    filled = np.sign(windows) * np.log1p(np.abs(windows))  # mirrored for the negative values that revisions leave
    positions = np.arange(windows.shape[1])
    for row in np.flatnonzero(np.isnan(windows).any(axis=1)):
        known = ~np.isnan(windows[row])
        filled[row] = np.interp(positions, positions[known], filled[row, known])
    power = np.abs(np.fft.rfft(filled, axis=1)[:, 1:]) ** 2
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = power / power.sum(axis=1, keepdims=True)
        entropy = -np.where(shares == 0, 0, shares * np.log(shares)).sum(axis=1)
    return np.asarray(1 - entropy / np.log(power.shape[1]))
