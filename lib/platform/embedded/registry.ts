import type { Registry } from '../registry/registry.ts';
import type { DataFile } from './file.ts';

export function embeddedRegistry(file: DataFile): Registry {
  const idOf = (text: string) =>
    [...file.schemas.getRange()].find(({ value }) => value === text)?.key;
  const add = (text: string) => {
    const id = file.schemas.getKeysCount() + 1;
    file.schemas.putSync(id, text);
    return id;
  };
  return {
    async register(_topic, schema) {
      const text = JSON.stringify(schema);
      return idOf(text) ?? file.write(() => idOf(text) ?? add(text));
    },
    async schema(id) {
      const text = file.schemas.get(id);
      return text === undefined ? undefined : JSON.parse(text);
    },
  };
}
