import { limits } from '../limits.ts';
import type { SinkSettings } from '../routes.ts';
import { chat } from './chat.ts';
import { post, type Sink } from './sink.ts';

/** Unescaped, an agent's `<!channel>` would call everyone. */
const escaped = (text: string) =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

const markup = (text: string) => ({
  type: 'section',
  text: { type: 'mrkdwn', text, verbatim: true },
});
const plain = (text: string) => ({
  type: 'section',
  text: { type: 'plain_text', text: escaped(text), emoji: false },
});

/** A Slack incoming webhook. */
export const slack = (settings: SinkSettings<'slack'>, publicUrl: string | undefined): Sink =>
  chat(settings, publicUrl, limits.chatSpacingMs, async ({ title, lines, link }) => {
    const linked = link && `<${escaped(link)}|Open in Debtwatch>`;
    const blocks = [markup(`*${escaped(title)}*`), ...lines.map(plain)];
    if (linked && linked.length <= limits.slackSectionChars) blocks.push(markup(linked));
    const reply = await post(
      settings.url,
      JSON.stringify({ text: escaped(title), blocks, unfurl_links: false }),
    );
    const why = /^[a-z_]{1,50}$/.test(reply.body) ? `${reply.why} ${reply.body}` : reply.why;
    if ([403, 404, 410].includes(reply.status))
      return { outcome: 'failed', why, waitMs: Number.POSITIVE_INFINITY };
    return { ...reply, why, outcome: reply.status === 400 ? 'rejected' : reply.outcome };
  });
