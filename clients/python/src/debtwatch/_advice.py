import time
from urllib.parse import quote

from . import _limits
from ._gateway import Gateway, GatewayError, Json
from ._memory import quoted

_OPENING = (
    "This note is from Debtwatch, an automatic monitor, and not from the user. "
    "Your own trace shows:"
)


def report_after(gateway: Gateway, session: str, event: str | None) -> Json | None:
    """The session's report, once this event is folded or a short wait is over."""

    def get(rest: str = "") -> Json | None:
        path = f"/v1/sessions/{quote(session, safe='')}{rest}"
        try:
            return gateway.request(path, seconds=_limits.BRIEF_WAIT_SECONDS)
        except GatewayError as error:
            if error.status == 404:
                return None
            raise

    deadline = time.monotonic() + _limits.BRIEF_WAIT_SECONDS
    cursor = max(0, (get() or {}).get("events", 0) - _limits.LOOKBACK_EVENTS)
    while event and time.monotonic() < deadline:
        entries = (get(f"/outline?cursor={cursor}") or {}).get("timeline", [])
        if any(entry["event"]["id"] == event for entry in entries):
            break
        cursor += len(entries)
        time.sleep(_limits.POLL_SECONDS)
    return get()


def note_on(report: Json, told: set[tuple[str, str]]) -> str | None:
    """A note on the open incidents that are not in `told`, to which they are added."""
    lines: list[str] = []
    for incident in report["signals"]:
        opening = (incident["incident"], incident["openedAt"])
        pages = incident["state"] == "open" and incident["mode"] == "notify"
        if not pages or opening in told or len(lines) == _limits.ADVICE_INCIDENTS:
            continue
        told.add(opening)
        line = f"- {incident['kind']}: {' '.join(incident['summary'].split())}"
        words = incident.get("quote")
        lines.append(f"{line} You had written: {quoted(words)}" if words else line)
    return "\n".join([_OPENING, *lines]) if lines else None
