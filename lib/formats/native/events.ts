import { eventFields, parseEvent } from '../../events/events.ts';
import type { Format } from '../common/transcript.ts';

/** Debtwatch's own events, with their sources as written. */
export const events: Format = {
  recognises: ({ type, session, agent }) =>
    typeof type === 'string' &&
    (Object.hasOwn(eventFields, type.toLowerCase()) ||
      (session !== undefined && agent !== undefined)),
  mayBeEmpty: true,
  open: (emit) => ({ read: (record) => emit(parseEvent(record)), end() {} }),
};
