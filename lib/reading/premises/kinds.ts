import { path, ref } from './files.ts';
import type { Kind, KindName } from './kind.ts';
import { thing } from './others.ts';
import { command, flag, library, module, pkg, symbol, target, tool } from './software.ts';
import { column, container, database, endpoint, id, resource, service, table } from './systems.ts';

/** Each kind under the prefix of its ids. Its wordings are in outputs/errors/families. */
export const kinds: Record<KindName, Kind> = {
  ...{ command, flag, module, package: pkg, symbol, library, target, tool },
  ...{ path, ref },
  ...{ container, resource, service, endpoint, table, column, database, id, thing },
};
