import { type Alert, isClosing } from '../incidents.ts';
import { limits } from '../limits.ts';
import { messageOf } from '../message.ts';
import type { SinkSettings } from '../routes.ts';
import { post, type Sink, under } from './sink.ts';

/** As in Prometheus, an alert outlives three missed re-sends. */
const resendsPerLifetime = 4;

export function alertmanager(
  settings: SinkSettings<'alertmanager'>,
  publicUrl: string | undefined,
): Sink {
  const resendMs = settings.resendSeconds * 1000;

  function postable({ signal, logMs }: Alert, wallMs: number) {
    const { kind, severity, tenant, agent, session, incident } = signal;
    const { lines, link } = messageOf(signal, publicUrl);
    // A notice's time runs from its delivery: one that arrived already ended would notify nobody.
    const lifetimeMs =
      signal.change === 'notice' ? settings.noticeMinutes * 60_000 : resendsPerLifetime * resendMs;
    return {
      labels: { alertname: 'DebtwatchIncident', kind, severity, tenant, agent, session, incident },
      annotations: { summary: signal.summary, description: lines.join('\n'), quote: signal.quote },
      startsAt: new Date(Math.min(logMs, wallMs)).toISOString(),
      endsAt: new Date(wallMs + (isClosing(signal) ? 0 : lifetimeMs)).toISOString(),
      generatorURL: link,
    };
  }

  return {
    resendMs,
    wants: () => true,
    next: (waiting) => waiting.slice(0, limits.alertsPerPost),
    async send(alerts) {
      const wallMs = Date.now();
      const body = JSON.stringify(alerts.map((alert) => postable(alert, wallMs)));
      const reply = await post(under(settings.url, '/api/v2/alerts'), body, {
        authorization: settings.authorization,
      });
      // With a 400 Alertmanager has stored the valid ones, and would never take the rest.
      return reply.status === 400 ? { ...reply, outcome: 'rejected' } : reply;
    },
  };
}
