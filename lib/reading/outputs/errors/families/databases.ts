import type { Wordings } from '../wording.ts';

/** SQL databases. */
export const databases: Wordings = {
  table: [
    /no such table: NAME/,
    /(?:[Rr]elation|[Tt]able(?: with name)?) NAME (?:does not|doesn't) exist/,
    /(?:Invalid object name|Unknown table|Table or view not found:) NAME/,
    /(?:关系|表) ?NAME ?不存在/,
  ],
  column: [
    /(?:no such column:|Unknown column) NAME/,
    /column NAME (?:of relation \S{1,80} )?does not exist/,
  ],
  database: [/database NAME does not exist/, /Unknown database NAME/],
};
