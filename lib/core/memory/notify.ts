import type { Step } from '../step.ts';
import type { NoticeBody } from './notices.ts';

/** Hands a notice to the memory service. */
export function notify({ session, output, logMs, seq }: Step, body: NoticeBody): void {
  const { agent, user } = session.head;
  output.memories.push({
    ...body,
    tenant: session.tenant,
    session: session.id,
    agent,
    user,
    logMs,
    seq,
  });
}
