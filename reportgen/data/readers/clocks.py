"""Stata, SPSS and SAS store a date as a number, and only its display format says that it is one."""

import re
from dataclasses import dataclass
from datetime import datetime

from reportgen.language.values import EPOCH


@dataclass(frozen=True)
class Clock:
    formats: str  # A pattern for the start of a format's name.
    origin: datetime
    milliseconds: int  # In one of its units.

    @property
    def offset(self) -> float:
        """Of the origin from 1970, in milliseconds."""
        return (self.origin - EPOCH).total_seconds() * 1000


_1960, _DAY = datetime(1960, 1, 1), 86_400_000
_WIDTH = r"[\d.]*$"
_STATA = (Clock("%-?t?d", _1960, _DAY), Clock("%-?t[cC]", _1960, 1))
_SPSS = (Clock(f"([AEJS]?DATE|DATETIME|MOYR|QYR|WKYR|YMDHMS){_WIDTH}", datetime(1582, 10, 14), 1000),)
_SAS = (
    Clock(
        rf"(DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|NLDATM\w*|EURDFDT|([BE]|IS)8601(D[NTXZ]|LX)){_WIDTH}",
        _1960,
        1000,
    ),
    Clock(
        r"(DATE|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|MONYY|YYMON|W(ORD|EEK)DAT[EX]|JULIAN|NLDATE\w*"
        rf"|EURDF(DD|DE|MY|WDX|WKX)|([BE]|IS)8601DA){_WIDTH}",
        _1960,
        _DAY,
    ),
)
_CLOCKS = {".dta": _STATA, ".sav": _SPSS, ".zsav": _SPSS, ".sas7bdat": _SAS, ".xpt": _SAS}


def clock_of(suffix: str, display: str) -> Clock | None:
    """None for durations and for Stata's months and quarters, which stay the numbers that users know."""
    name = display if suffix == ".dta" else display.upper()
    return next((clock for clock in _CLOCKS[suffix] if re.match(clock.formats, name)), None)
