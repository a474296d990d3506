"""The client's limits, each with its reason. A unit ends the name."""

# Of an event's text. Twice as many UTF-16 units, which is what the gateway counts, still fit.
TEXT_CHARS = 128 * 1024
# The longest memory that the gateway takes.
STATEMENT_CHARS = 4096
# What is held while the gateway is away: minutes of a busy agent, and little beside its own memory.
BUFFERED_EVENTS = 10_000
BUFFERED_BYTES = 32 * 1024 * 1024
# One send. With one largest event on top, it fits a request.
SEND_EVENTS = 500
SEND_BYTES = 4 * 1024 * 1024
# The longest pause between two attempts to send.
RESEND_PAUSE_SECONDS = 10.0
# For an answer from the gateway, which itself gives up on the log after 8 seconds.
ANSWER_SECONDS = 10.0
# For what an agent waits on without having asked: advice, and the last send before exit.
BRIEF_WAIT_SECONDS = 1.5
# Between two looks for an event in its session, and how far from the end to look.
POLL_SECONDS = 0.04
LOOKBACK_EVENTS = 20
# Incidents in one piece of advice, and texts in the message of one denial.
ADVICE_INCIDENTS = 5
DENIED_TEXTS = 8
# Texts in one request to the gate, so that the longest ones fit its body.
REQUEST_TEXTS = 30
