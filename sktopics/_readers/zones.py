"""Read the name of a time zone, which pandas refuses or takes for the computer's own."""

import re
from datetime import timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

# The abbreviations for each number of hours ahead of UTC. CST and PST are North America's, as in
# e-mail, and BST is Britain's. Those that several large zones share, such as IST, are left out.
_ABBREVIATIONS = {
    -10: ("HST",),
    -9: ("AKST",),
    -8: ("PST", "AKDT"),
    -7: ("MST", "PDT"),
    -6: ("CST", "MDT"),
    -5: ("EST", "CDT"),
    -4: ("EDT",),
    -3: ("ADT", "BRT"),
    0: ("UTC", "UT", "GMT", "WET"),
    1: ("CET", "MEZ", "BST", "WEST", "WAT"),
    2: ("CEST", "MESZ", "EET", "SAST", "CAT"),
    3: ("EEST", "MSK", "EAT"),
    5: ("PKT",),
    7: ("ICT", "WIB"),
    8: ("AWST", "HKT", "SGT", "PHT"),
    9: ("JST", "KST"),
    9.5: ("ACST",),
    10: ("AEST",),
    10.5: ("ACDT",),
    11: ("AEDT",),
    12: ("NZST",),
    13: ("NZDT",),
}
_HOURS_AHEAD = {name: hours for hours, names in _ABBREVIATIONS.items() for name in names}
# Abbreviations whose offset changes with daylight saving time.
_REGIONS = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}

_DATE_WITH_ZONE = re.compile(
    r"(?P<before>.*\d[:.]\d\d(?:.*?[\dMm.])??)"  # the date and the time
    r"\s*[(\[]?(?<![A-Za-z])(?![AP]M\b)"
    r"(?P<name>[A-Z]{1,4}[TZK]|[A-Z][a-z]+(?:/[A-Z][\w-]+)+)"  # "EST" or "Europe/Paris"
    r"[)\]]?"
    r"(?P<year> \d{4})?"  # Java and Unix write it last.
)
# No date has more characters, and on a long text the pattern above would backtrack for long.
_MAX_DATE_LENGTH = 100


class ZonedDate(NamedTuple):
    """A date's text without its zone's name, that name or "", and the zone if the name is clear."""

    local_text: str
    zone_name: str
    zone: tzinfo | None


def split_zone(text: str) -> ZonedDate:
    """Return the parts of a date whose time may be followed by the name of a time zone."""
    match = _DATE_WITH_ZONE.fullmatch(text) if len(text) <= _MAX_DATE_LENGTH else None
    if match is None:
        return ZonedDate(text, "", None)
    local_text = match["before"] + (match["year"] or "")
    return ZonedDate(local_text, match["name"], _find_zone(match["name"]))


def _find_zone(name: str) -> tzinfo | None:
    """Return the zone of an abbreviation or of a name such as "Europe/Paris", or else None."""
    if name in _HOURS_AHEAD:
        return timezone(timedelta(hours=_HOURS_AHEAD[name]))
    try:
        return ZoneInfo(_REGIONS.get(name, name))
    except ZoneInfoNotFoundError:
        return None
