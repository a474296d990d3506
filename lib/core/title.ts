import { titleIn } from '../reading/title.ts';
import type { Rule } from './step.ts';

/** A session is named after its first request. */
export const title: Rule = {
  on: {
    'user.message'({ session, message }) {
      if (message) session.head.title ||= titleIn(message) || undefined;
    },
  },
};
