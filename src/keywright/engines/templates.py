"""Making a chat template give the same prompt every day."""

import re
from datetime import date

_DATE = date(2025, 7, 1)
_TODAY = re.compile(r"""strftime_now\(\s*(['"])(.*?)\1\s*\)""")


def with_fixed_date(template: str) -> str:
    return _TODAY.sub(lambda call: f"{call[1]}{_DATE.strftime(call[2])}{call[1]}", template)
