"""Random draws that repeat: each follows from the seed and from what it is for."""

from hashlib import blake2b
from typing import Any

import numpy as np

from .kinds import Whole
from .settings import option


def seed_option() -> Any:
    return option(0, Whole(-(2**63), 2**64), "Seed", "Fixes every random draw, so results repeat.", carried=True)


def stream_of(seed: int, name: str) -> int:
    """A number to seed draws with. Unlike Python's `hash`, it is the same in every process."""
    return int.from_bytes(blake2b(f"{seed}:{name}".encode(), digest_size=8).digest()) >> 1


def draws_for(seed: int, purpose: str) -> np.random.Generator:
    return np.random.default_rng(stream_of(seed, purpose))
