import { readFileSync } from 'node:fs';
import { type Settings, variableOf } from './settings.ts';

/** The PEM files that the settings name for one server, as Node's TLS options. */
export function certificates(
  settings: Settings,
  server: 'kafka' | 'redis' | 'schemaRegistry',
): { ca?: Buffer; cert?: Buffer; key?: Buffer } {
  const read = (part: 'Ca' | 'Cert' | 'Key') => {
    const name = `${server}${part}File` as const;
    const path = settings[name];
    try {
      return path === undefined ? undefined : readFileSync(path);
    } catch (error) {
      throw new Error(
        `${variableOf(name)} names a file that cannot be read: ${(error as Error).message}`,
      );
    }
  };
  return { ca: read('Ca'), cert: read('Cert'), key: read('Key') };
}
