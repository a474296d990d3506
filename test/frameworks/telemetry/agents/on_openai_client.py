"""A loop around the OpenAI client. OpenTelemetry's instrumentation sends its messages as logs."""

import json

import story
from openai import OpenAI
from opentelemetry import _logs, trace
from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
from opentelemetry.instrumentation.openai_v2 import OpenAIInstrumentor
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import BatchLogRecordProcessor
from opentelemetry.sdk.trace import SpanProcessor

story.export_spans()
logs = LoggerProvider()
logs.add_log_record_processor(BatchLogRecordProcessor(OTLPLogExporter()))
_logs.set_logger_provider(logs)
OpenAIInstrumentor().instrument()


class NameSession(SpanProcessor):
    def on_start(self, span, parent_context=None):
        span.set_attribute("gen_ai.conversation.id", story.SESSION)


trace.get_tracer_provider().add_span_processor(NameSession())
tools = {tool.__name__: tool for tool in (story.shell, story.deploy, story.remember)}
offered = [{"type": "function", "function": {"name": name}} for name in tools]
client = OpenAI()

# No span is around a turn, so each call of the model is a trace of its own.
messages = []
for prompt in story.PROMPTS:
    messages.append({"role": "user", "content": prompt})
    while messages[-1]["role"] != "assistant":
        reply = client.chat.completions.create(model="scripted", messages=messages, tools=offered)
        message = reply.choices[0].message
        messages.append(message.model_dump(exclude_none=True))
        for call in message.tool_calls or []:
            output = tools[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": output})
