import { markTitles } from './hypothesis.tsx';
import type { Mark } from './story.ts';

/** Each kind of mark has its own shape, so colour is never the only difference. */
const shapes: Record<Mark['what'], string> = {
  declared: 'M0-6 6 0 0 6-6 0z',
  rested: 'M-4 0a4 4 0 1 0 8 0 4 4 0 1 0-8 0',
  contradicted: 'M-4.5-4.5 4.5 4.5M4.5-4.5-4.5 4.5',
  persisted: 'M-4.5-6 6 0-4.5 6z',
  revised: 'M-4.5-4.5h9v9h-9z',
  repaired: 'M-5 0h10M0-5v10',
  verified: 'M-5 0-1.5 4 5-4.5',
  withdrawn: 'M0-6v12',
};

export const Shape = ({ what, x, y }: { what: Mark['what']; x: number; y: number }) => (
  <g transform={`translate(${x} ${y})`}>
    {what !== 'rested' && what !== 'persisted' && <circle r="6.5" class="halo" />}
    <path d={shapes[what]} class={`mark ${what}`} />
  </g>
);

const glyphs = [
  ['user-message', 'User', 'M3 2h10v9H7l-4 4z'],
  ['agent-message', 'Agent', 'M3 2h10v9H7l-4 4z'],
  ['action', 'Action', 'M5 3h7v10H5z'],
  ['failed', 'Failed', 'M5 1h7v14H5z'],
];

export const Legend = ({ of }: { of: Set<Mark['what']> }) => (
  <ul class="legend">
    {glyphs.map(([tone, name, d]) => (
      <li key={name}>
        <svg width="16" height="16" aria-hidden="true">
          <path class={`glyph ${tone}`} d={d} />
        </svg>
        {name}
      </li>
    ))}
    {(Object.keys(shapes) as Mark['what'][])
      .filter((what) => of.has(what))
      .map((what) => (
        <li key={what}>
          <svg width="16" height="16" aria-hidden="true">
            <Shape what={what} x={8} y={8} />
          </svg>
          {markTitles[what]}
        </li>
      ))}
  </ul>
);
