import type { Wordings } from '../wording.ts';

/** Docker, Podman and Kubernetes. */
export const containers: Wordings = {
  container: [
    /[Nn]o such (?:container|object): NAME/,
    /[Cc]ontainer NAME (?:is not running|not found)/,
    /no container with (?:name or ID|ID or name) NAME/,
    /\(NotFound\): pods NAME not found/,
  ],
  resource: [
    /\(NotFound\): [\w.]{1,80} NAME not found/,
    /(?:No such image:|pull access denied for|[Nn]o such (?:volume|network):) NAME/,
  ],
};
