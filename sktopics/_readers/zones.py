"""Read the name of a time zone, which pandas refuses or takes for this machine's own."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

# Hours ahead of UTC. CST and PST are North America's, as in e-mail, and BST is Britain's.
_ABBREVIATIONS = {
    -10: "HST",
    -9: "AKST",
    -8: "PST AKDT",
    -7: "MST PDT",
    -6: "CST MDT",
    -5: "EST CDT",
    -4: "EDT",
    -3: "ADT BRT",
    0: "UTC UT GMT WET",
    1: "CET MEZ BST WEST WAT",
    2: "CEST MESZ EET SAST CAT",
    3: "EEST MSK EAT",
    5: "PKT",
    7: "ICT WIB",
    8: "AWST HKT SGT PHT",
    9: "JST KST",
    9.5: "ACST",
    10: "AEST",
    10.5: "ACDT",
    11: "AEDT",
    12: "NZST",
    13: "NZDT",
}
_HOURS = {name: hours for hours, names in _ABBREVIATIONS.items() for name in names.split()}
_REGIONS = {
    "ET": "America/New_York",
    "CT": "America/Chicago",
    "MT": "America/Denver",
    "PT": "America/Los_Angeles",
}
# A name after the time. It ends the date, unless the year follows, as Java and Unix write it.
_NAMED_ZONE = re.compile(
    r"(.*\d[:.]\d\d(?:.*?[\dMm.])??)\s*[(\[]?"
    r"(?<![A-Za-z])(?![AP]M\b)([A-Z]{1,4}[TZK]|[A-Z][a-z]+(?:/[A-Z][\w-]+)+)[)\]]?( \d{4})?"
)
_LONGEST_DATE = 100  # characters


def split_zone(value: str) -> tuple[str, str, tzinfo | None]:
    """Return a date without its zone's name, that name, and the zone if the name is clear."""
    match = _NAMED_ZONE.fullmatch(value) if len(value) <= _LONGEST_DATE else None
    if match is None:
        return value, "", None
    clock = match[1] + (match[3] or "")
    name = match[2]
    if name in _HOURS:
        return clock, name, timezone(timedelta(hours=_HOURS[name]))
    try:
        return clock, name, ZoneInfo(_REGIONS.get(name, name))
    except ZoneInfoNotFoundError:
        return clock, name, None
