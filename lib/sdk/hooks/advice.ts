import { digest } from '../../formats/common/transcript.ts';
import { adviceFor } from '../advice.ts';
import type { Gateway } from '../gateway.ts';
import { folderOf } from './folder.ts';

/** A note on the session's open incidents, of which no hook call on this machine has told the agent yet. */
export function newAdvice(
  gateway: Gateway,
  session: string,
  after: string | undefined,
): Promise<string | undefined> {
  const told = folderOf('session', gateway.url, session);
  return adviceFor(gateway, session, after, (opening) => {
    const name = `advised ${digest(opening)}`;
    const isNew = told.get(name) === undefined;
    told.put(name, '');
    return isNew;
  });
}
