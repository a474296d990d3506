import { type Answer, apis } from './apis.ts';
import { listen } from './loopback.ts';
import type { Call, Reply, Story, Turn } from './stories.ts';

/** For whatever is not in the script, such as a runtime's request for a title. */
const aside: Reply = { text: 'OK.' };

const eventOf = (data) =>
  typeof data === 'string'
    ? `data: ${data}\n\n`
    : `${data.type ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`;

/**
 * Plays the model's part of a story, on the Anthropic, OpenAI and Gemini APIs.
 * A request that offers tools gets the next reply of the turn whose prompt it holds last.
 */
export async function startModel(story: Story, callOf: (call: Call) => Answer['call']) {
  const turns = [...story.turns, ...(story.delegated ? [story.delegated] : [])];
  const given = new Map<Turn, number>();
  /** Every request's body, for a setup that checks what the model was told. */
  const requests: string[] = [];

  function nextReply({ prompts, results }): Reply {
    const turn = prompts
      .flatMap((text) => turns.find(({ prompt }) => text.includes(prompt)) ?? [])
      .at(-1);
    const position = given.get(turn) ?? 0;
    const next = turn?.replies[position] ?? aside;
    const reply = typeof next === 'function' ? next(results.at(-1) ?? '') : next;
    if (!reply.cut) given.set(turn, position + 1);
    return reply;
  }

  const server = await listen((request, bytes, response) => {
    const [path] = request.url.split('?');
    const api = apis.find((it) => it.path.test(path));
    if (!api || request.method !== 'POST') return response.writeHead(404).end('{}');
    requests.push(`${bytes}`);
    const body = JSON.parse(`${bytes}`);
    const offersTools = body.tools?.some((tool) => tool.functionDeclarations?.length !== 0);
    const { text, call, cut } = offersTools ? nextReply(api.read(body)) : aside;
    const answer = { text, call: call && callOf(call) };
    if (!body.stream && !path.includes(':stream')) {
      if (cut) return response.destroy();
      response.writeHead(200, { 'content-type': 'application/json' });
      return response.end(JSON.stringify(api.whole(answer, body.model)));
    }
    const [start, rest] = api.stream(answer, body.model);
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(start.map(eventOf).join(''));
    if (cut) setTimeout(() => response.destroy(), 500);
    else response.end(rest.map(eventOf).join(''));
  });
  return { ...server, requests };
}
