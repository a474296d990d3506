import atexit
import os
import uuid

from . import _limits
from ._gateway import Gateway
from ._outbox import Outbox, Sender
from ._session import Session


class Debtwatch:
    """One connection to Debtwatch, for all the threads and sessions of a process.

    `agent` is a kind of agent and not an instance, since it becomes a metric label.
    """

    def __init__(
        self,
        agent: str,
        *,
        url: str | None = None,
        token: str | None = None,
        buffered_events: int = _limits.BUFFERED_EVENTS,
    ) -> None:
        url = url or os.environ.get("DEBTWATCH_URL") or "http://127.0.0.1:7440"
        token = token or os.environ.get("DEBTWATCH_TOKEN", "")
        self._agent = agent
        self._gateway = Gateway(url.strip(), token.strip())
        self._outbox = Outbox(self._gateway, buffered_events)
        atexit.register(self._outbox.flush, _limits.BRIEF_WAIT_SECONDS)

    def session(
        self,
        id: str | None = None,
        *,
        user: str | None = None,
        project: str | None = None,
        parent: str | None = None,
    ) -> Session:
        """Starts a session, or continues the one with this id."""
        sender = Sender(str(id or uuid.uuid4()), self._agent)
        about = {"user": user, "project": project, "parent": parent}
        given = {name: str(value) for name, value in about.items() if value is not None}
        return Session(self._gateway, self._outbox, sender, given)

    def flush(self, seconds: float = _limits.ANSWER_SECONDS) -> bool:
        """Whether every event so far has been sent."""
        return self._outbox.flush(seconds)
