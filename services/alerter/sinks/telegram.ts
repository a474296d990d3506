import { z } from 'zod';
import { limits as eventLimits } from '../../../lib/events/limits.ts';
import { clip } from '../../../lib/events/text.ts';
import { limits } from '../limits.ts';
import type { SinkSettings } from '../routes.ts';
import { chat } from './chat.ts';
import { post, type Sink, under, waitOf } from './sink.ts';

const refusal = z.object({
  description: z.string().optional(),
  parameters: z
    .object({ retry_after: z.number().optional(), migrate_to_chat_id: z.number().optional() })
    .optional(),
});

function refusalIn(body: string): z.output<typeof refusal> {
  try {
    return refusal.parse(JSON.parse(body));
  } catch {
    return {};
  }
}

/** A Telegram bot's `sendMessage`. Every refusal is tried again, because a wrong chat and a bad message are both a 400. */
export function telegram(settings: SinkSettings<'telegram'>, publicUrl: string | undefined): Sink {
  let chatId = settings.chat;
  const spacingMs = /^\d/.test(chatId) ? limits.chatSpacingMs : limits.telegramGroupSpacingMs;
  return chat(settings, publicUrl, spacingMs, async ({ title, lines, link }) => {
    const footer = link && link.length < limits.telegramChars / 2 ? `\n${link}` : '';
    const quoted = clip(lines.join('\n'), limits.telegramChars - title.length - 1 - footer.length);
    const message = {
      chat_id: chatId,
      message_thread_id: settings.thread,
      text: `${title}\n${quoted}${footer}`,
      // Inside `pre`, an agent's @mentions, /commands and URLs stay text, and nothing needs escaping.
      entities: [
        { type: 'bold', offset: 0, length: title.length },
        { type: 'pre', offset: title.length + 1, length: quoted.length },
      ],
      link_preview_options: { is_disabled: true },
    };
    const reply = await post(
      under(settings.url, `/bot${settings.token}/sendMessage`),
      JSON.stringify(message),
    );
    const { description, parameters } = refusalIn(reply.body);
    if (parameters?.migrate_to_chat_id) chatId = `${parameters.migrate_to_chat_id}`;
    const why = description
      ? `${reply.why} ${clip(description.replaceAll(settings.token, ''), eventLimits.excerptChars)}`
      : reply.why;
    return { ...reply, why, waitMs: waitOf(parameters?.retry_after ?? 0) ?? reply.waitMs };
  });
}
