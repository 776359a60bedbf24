"""Times of hand-in, as nbgrader writes them."""

from datetime import UTC, datetime

TIMESTAMP = "timestamp.txt"
EXCHANGE_SECRET = "submission_secret.txt"  # nbgrader's exchange returns feedback by it


def parse_timestamp(text: str) -> datetime:
    """As nbgrader reads it: in UTC, unless it says otherwise."""
    try:
        moment = datetime.fromisoformat(text.strip().removesuffix(" UTC"))
    except ValueError:
        from nbgrader.utils import parse_utc  # slow to import; knows the other zones

        try:
            moment = parse_utc(text.strip())
        except OverflowError as error:
            raise ValueError(text) from error
    if not 1970 <= moment.year < 3000:
        raise ValueError(text)
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
