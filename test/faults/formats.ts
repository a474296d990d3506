import { join } from 'node:path';
import { fileFormat } from '../../lib/platform/embedded/file.ts';
import { directoryFormat } from '../../lib/state/directory/directory.ts';
import { memoryFormat } from '../../lib/state/memories/rows.ts';
import { sessionFormat } from '../../lib/state/sessions/layout.ts';
import { traceFormat } from '../../lib/state/traces/layout.ts';
import { alerterFormat } from '../../services/alerter/incidents.ts';
import { root } from '../servers/process.ts';

export const folder = join(root, 'test/fixtures/stored');

/** An embedded file holds every stored format at once, so a new version of any calls for a new fixture. */
export const current = `file${fileFormat}-directory${directoryFormat}-session${sessionFormat}-memory${memoryFormat}-alerter${alerterFormat}-traces${traceFormat}.mdb.gz`;

/** Nothing in a fixture expires, however late it is opened. */
const century = `${100 * 365 * 86_400_000}`;
export const timeless = {
  DEBTWATCH_PARTITIONS: '1',
  DEBTWATCH_RETENTION_MS: century,
  DEBTWATCH_SESSION_IDLE_MS: century,
  DEBTWATCH_TRACE_IDLE_MS: century,
  DEBTWATCH_TRACE_GRACE_MS: '200',
};

export const action = (id) => ({
  id,
  type: 'action.started',
  action: id,
  tool: 'bash',
  input: './go',
  dependsOn: ['h'],
});
