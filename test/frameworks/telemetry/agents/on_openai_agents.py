"""The OpenAI Agents SDK."""

import asyncio
import sys
from contextlib import nullcontext

import agents
import story

agents.set_trace_processors([])
if story.STREAMED:
    agents.set_default_openai_api("chat_completions")
if sys.argv[1] == "openinference":
    from openinference.instrumentation import using_session
    from openinference.instrumentation.openai_agents import OpenAIAgentsInstrumentor

    story.export_spans()
    OpenAIAgentsInstrumentor().instrument()
    in_session = using_session(story.SESSION)
else:
    from traceloop.sdk import Traceloop

    Traceloop.init(app_name="ops")
    Traceloop.set_association_properties({"session_id": story.SESSION})
    in_session = nullcontext()

shell = agents.function_tool(story.shell)
helper = agents.Agent(name="helper", model="scripted", tools=[shell])


@agents.function_tool
async def delegate(task: str) -> str:
    """Hand a task to a subagent."""
    return (await agents.Runner.run(helper, task)).final_output


deploy = agents.function_tool(story.deploy, needs_approval=True)
remember = agents.function_tool(story.remember)
agent = agents.Agent(name="ops", model="scripted", tools=[shell, deploy, remember, delegate])


async def stream(given):
    result = agents.Runner.run_streamed(agent, given)
    async for _event in result.stream_events():
        pass
    return result


loop = asyncio.new_event_loop()


def run(given):
    # A run that resumes starts no trace by itself.
    with agents.trace("ops"):
        running = stream(given) if story.STREAMED else agents.Runner.run(agent, given)
        return loop.run_until_complete(running)


history = []
with in_session:
    for prompt in story.PROMPTS:
        result = run([*history, {"role": "user", "content": prompt}])
        if result.interruptions:
            state = result.to_state()
            (state.approve if story.APPROVES else state.reject)(result.interruptions[0])
            result = run(state)
        history = result.to_input_list()
