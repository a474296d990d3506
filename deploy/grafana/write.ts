import { writeFileSync } from 'node:fs';
import { dashboards } from './dashboards.ts';

for (const model of dashboards)
  writeFileSync(`deploy/grafana/dashboards/${model.uid}.json`, JSON.stringify(model));
