import { Webhook } from 'standardwebhooks';
import type { Alert } from '../incidents.ts';
import { linkTo } from '../message.ts';
import type { SinkSettings } from '../routes.ts';
import { post, type Sink } from './sink.ts';

/** Standard Webhooks: every signal, one a request, signed with each secret. */
export function webhook(
  { url, secret, authorization }: SinkSettings<'webhook'>,
  publicUrl: string | undefined,
): Sink {
  const signers = secret.map((one) => new Webhook(one));
  return {
    wants: () => true,
    next: (waiting) => waiting.slice(0, 1),
    async send(alerts) {
      const [{ signal, logMs }] = alerts as [Alert];
      const data = { ...signal, url: linkTo(publicUrl, signal) };
      const body = JSON.stringify({
        type: `incident.${signal.change}`,
        timestamp: new Date(logMs).toISOString(),
        data,
      });
      const sentAt = new Date();
      const reply = await post(url, body, {
        authorization,
        'webhook-id': signal.id,
        'webhook-timestamp': `${Math.floor(sentAt.getTime() / 1000)}`,
        'webhook-signature': signers
          .map((signer) => signer.sign(signal.id, sentAt, body))
          .join(' '),
      });
      if (reply.status === 410) return { ...reply, waitMs: Number.POSITIVE_INFINITY };
      // Not 400, which is also how receivers answer while they have the wrong secret.
      return reply.status === 413 || reply.status === 422
        ? { ...reply, outcome: 'rejected' }
        : reply;
    },
  };
}
