"""Reports an agent's sessions to Debtwatch, and puts its memory behind the gate."""

from ._client import Debtwatch
from ._gateway import GatewayError
from ._memory import Judgement, Memory, MemoryDenied
from ._session import Action, Session

__all__ = ["Action", "Debtwatch", "GatewayError", "Judgement", "Memory", "MemoryDenied", "Session"]
