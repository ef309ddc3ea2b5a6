"""Places known by name: US states, with their codes and their places on a tile map, and countries."""

from functools import cache
from typing import NamedTuple

from babel import Locale


class State(NamedTuple):
    name: str
    postal: str
    fips: str
    row: int
    column: int


_TABLE = """
Alabama AL 01 6 6; Alaska AK 02 0 0; Arizona AZ 04 5 1; Arkansas AR 05 5 4; California CA 06 4 0; Colorado CO 08 4 2;
Connecticut CT 09 3 9; Delaware DE 10 4 9; District of Columbia DC 11 5 8; Florida FL 12 7 8; Georgia GA 13 6 7;
Hawaii HI 15 7 0; Idaho ID 16 2 1; Illinois IL 17 2 5; Indiana IN 18 3 5; Iowa IA 19 3 4; Kansas KS 20 5 3;
Kentucky KY 21 4 5; Louisiana LA 22 6 4; Maine ME 23 0 10; Maryland MD 24 4 8; Massachusetts MA 25 2 9;
Michigan MI 26 2 6; Minnesota MN 27 2 4; Mississippi MS 28 6 5; Missouri MO 29 4 4; Montana MT 30 2 2;
Nebraska NE 31 4 3; Nevada NV 32 3 1; New Hampshire NH 33 1 10; New Jersey NJ 34 3 8; New Mexico NM 35 5 2;
New York NY 36 2 8; North Carolina NC 37 5 6; North Dakota ND 38 2 3; Ohio OH 39 3 6; Oklahoma OK 40 6 3;
Oregon OR 41 3 0; Pennsylvania PA 42 3 7; Rhode Island RI 44 2 10; South Carolina SC 45 5 7; South Dakota SD 46 3 3;
Tennessee TN 47 5 5; Texas TX 48 7 3; Utah UT 49 4 1; Vermont VT 50 1 9; Virginia VA 51 4 7; Washington WA 53 2 0;
West Virginia WV 54 4 6; Wisconsin WI 55 1 5; Wyoming WY 56 3 2
"""

STATES = [
    State(name, postal, fips, int(row), int(column))
    for name, postal, fips, row, column in (entry.strip().rsplit(" ", 4) for entry in _TABLE.split(";"))
]
FIPS_NAMES = {state.fips: state.name for state in STATES} | {
    "72": "Puerto Rico",
    "US": "United States",
}  # as in the hubs
_BY_NAME = {name.casefold(): state for state in STATES for name in (state.name, state.postal)}


def state_named(place: str) -> State | None:
    return _BY_NAME.get(place.casefold())


def is_country(place: str) -> bool:
    return place.casefold() in _countries()


@cache
def _countries() -> set[str]:
    # Continents and the world have numbers for codes.
    return {name.casefold() for code, name in Locale("en").territories.items() if code.isalpha()}
