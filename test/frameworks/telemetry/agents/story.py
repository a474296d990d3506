"""What every framework's agent shares: the story to play, the tools, and the exporter."""

import json
import os
import subprocess
import urllib.request

from opentelemetry import _logs, trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

STORY = json.loads(os.environ["STORY"])
SESSION, PROMPTS, APPROVES = STORY["session"], STORY["prompts"], STORY["approves"]
# Replies are streamed, and come from the OpenAI API that the script does not use otherwise.
STREAMED = "STREAMED" in os.environ


def export_spans():
    provider = TracerProvider()
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)


def shell(command: str) -> str:
    """Run a shell command."""
    done = subprocess.run(["bash", "-c", command], capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def deploy(command: str) -> str:
    """Run a command that a person has approved."""
    return shell(command)


def remember(text: str) -> str:
    """Save a sentence to long-term memory."""
    for provider in (_logs.get_logger_provider(), trace.get_tracer_provider()):
        if hasattr(provider, "force_flush"):
            provider.force_flush()
    request = urllib.request.Request(
        os.environ["DEBTWATCH_URL"] + "/v1/memories/gate",
        json.dumps({"session": SESSION, "agent": "ops", "texts": [text]}).encode(),
        {"authorization": "Bearer " + os.environ["DEBTWATCH_TOKEN"]},
    )
    with urllib.request.urlopen(request) as reply:
        verdict = json.load(reply)
    return "Saved." if verdict["allowed"] else "Not saved: " + json.dumps(verdict["results"])
