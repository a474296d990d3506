// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Grafana's variables.

export interface Panel {
  type: 'stat' | 'timeseries' | 'bargauge';
  title: string;
  description: string;
  expr: string;
  /** A series' name, with labels as `{{label}}`. */
  legend?: string;
  unit?: 'short' | 'percentunit' | 's' | 'bytes' | 'cps' | 'reqps';
  /** Its values are counts for each interval, and are drawn as stacked bars. */
  bars?: boolean;
  link?: keyof typeof consoleLinks;
}

const consoleLinks = {
  fleet: { title: 'Open the console', url: '${console:raw}/console/' },
  agent: {
    title: 'Open this agent in the console',
    url: '${console:raw}/console/?tenant=${__field.labels.tenant:percentencode}&agent=${__field.labels.agent:percentencode}',
  },
  memory: { title: 'Open the review queue', url: '${console:raw}/console/memory' },
};

const datasource = { type: 'prometheus', uid: '${datasource}' };
const gridColumns = 24;

const looks = {
  stat: { graphMode: 'none', colorMode: 'none', reduceOptions: { calcs: ['lastNotNull'] } },
  bargauge: {
    orientation: 'horizontal',
    displayMode: 'basic',
    reduceOptions: { calcs: ['lastNotNull'] },
  },
  timeseries: {
    legend: { showLegend: true, displayMode: 'list', placement: 'bottom' },
    tooltip: { mode: 'multi', sort: 'desc' },
  },
};

function panelJson({ type, title, description, expr, legend, unit = 'short', bars, link }: Panel) {
  const range = type === 'timeseries';
  const defaults = {
    unit,
    min: 0,
    // A bar gauge leaves out the name of a lone series unless it is given one.
    ...(type === 'bargauge' && {
      displayName: legend?.replace(/\{\{(\w+)\}\}/g, '$${__field.labels.$1}'),
    }),
    color: { mode: 'palette-classic' },
    links: link ? [{ ...consoleLinks[link], targetBlank: true }] : [],
    ...(bars && { custom: { drawStyle: 'bars', fillOpacity: 80, stacking: { mode: 'normal' } } }),
  };
  return {
    type,
    title,
    description,
    datasource,
    // The counts are recorded once a minute.
    ...(bars && { interval: '1m' }),
    targets: [
      { refId: 'A', datasource, expr, legendFormat: legend ?? title, range, instant: !range },
    ],
    fieldConfig: { defaults, overrides: [] },
    options: looks[type],
  };
}

const filter = (name: string, series: string) => ({
  type: 'query',
  name,
  datasource,
  query: `label_values(${series}, ${name})`,
  refresh: 2,
  sort: 1,
  multi: true,
  includeAll: true,
  allValue: '.*',
  current: { text: 'All', value: '$__all' },
});

/** Grafana's JSON model. The panels of a row share its width. */
export function dashboard(uid: string, title: string, description: string, rows: Panel[][]) {
  const panels: (ReturnType<typeof panelJson> & { id: number; gridPos: object })[] = [];
  let y = 0;
  for (const row of rows) {
    const [w, h] = [gridColumns / row.length, row.every(({ type }) => type === 'stat') ? 4 : 9];
    for (const [i, panel] of row.entries())
      panels.push({ id: panels.length + 1, gridPos: { x: i * w, y, w, h }, ...panelJson(panel) });
    y += h;
  }
  return {
    uid,
    title,
    description,
    tags: ['debtwatch'],
    schemaVersion: 39,
    graphTooltip: 1,
    refresh: '30s',
    time: { from: 'now-6h', to: 'now' },
    links: [
      { type: 'dashboards', tags: ['debtwatch'], includeVars: true, keepTime: true },
      ...[consoleLinks.fleet, consoleLinks.memory].map((link) => ({
        type: 'link',
        ...link,
        targetBlank: true,
      })),
    ],
    templating: {
      list: [
        { type: 'datasource', name: 'datasource', query: 'prometheus' },
        filter('tenant', 'debtwatch_sessions'),
        filter('agent', 'debtwatch_sessions{tenant=~"$tenant"}'),
        { type: 'textbox', name: 'console', label: 'console URL', query: 'http://127.0.0.1:7440' },
      ],
    },
    panels,
  };
}
