import { useLayoutEffect, useRef } from 'preact/hooks';
import { Dialog } from './dialog.tsx';

/** Single keys, by `KeyboardEvent.key`. They stay out of the way of text fields, dialogs and the browser's own shortcuts. */
export function useKeys(keys: Record<string, () => void>): void {
  const latest = useRef(keys);
  latest.current = keys;
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent) => {
      const typing = (event.target as Element).closest(
        'input:not([type=checkbox]), textarea, select, dialog',
      );
      const act = latest.current[event.key];
      if (!act || typing || event.metaKey || event.ctrlKey || event.altKey) return;
      event.preventDefault();
      act();
    };
    addEventListener('keydown', listen);
    return () => removeEventListener('keydown', listen);
  }, []);
}

export const focusSearch = () => document.querySelector<HTMLElement>('input[type=search]')?.focus();

/** `j` and `k` move the focus through the page's rows, and `/` to its search field. */
export function useRowKeys(): void {
  const move = (by: number) => {
    const rows = [...document.querySelectorAll<HTMLElement>('.row-link')];
    rows[Math.max(0, rows.indexOf(document.activeElement as HTMLElement) + by)]?.focus();
  };
  useKeys({
    j: () => move(1),
    k: () => move(-1),
    '/': focusSearch,
  });
}

const shortcuts = [
  ['f m l o', 'Fleet, Memory, Labelling, Sources'],
  ['j k', 'Next and previous row or step'],
  ['n p', 'Next and previous step where something went wrong'],
  ['z', 'Zoom in on a long run, or out'],
  ['/', 'Search'],
  ['t', 'Light or dark'],
  ['?', 'This list'],
] as const;

export const Shortcuts = ({ onClose }: { onClose(): void }) => (
  <Dialog title="Keyboard" onClose={onClose}>
    <dl class="facts">
      {shortcuts.map(([keys, action]) => (
        <div key={keys}>
          <dt>
            {keys.split(' ').map((key) => (
              <kbd key={key}>{key}</kbd>
            ))}
          </dt>
          <dd>{action}</dd>
        </div>
      ))}
    </dl>
    <div class="actions">
      <button type="button" onClick={onClose}>
        Close
      </button>
    </div>
  </Dialog>
);
