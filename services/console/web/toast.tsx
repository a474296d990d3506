import { useLayoutEffect, useState } from 'preact/hooks';
import { useTask } from './api.ts';
import { Problem } from './states.tsx';

interface Note {
  text: string;
  undo?(): Promise<unknown>;
}

let current: Note | undefined;

/** Shows a note at the foot of the window, until it is closed or replaced. */
export function toast(note: Note | undefined): void {
  current = note;
  dispatchEvent(new Event('toast'));
}

export function Toast() {
  const [note, setNote] = useState(current);
  const task = useTask();
  useLayoutEffect(() => {
    const follow = () => setNote(current);
    addEventListener('toast', follow);
    return () => removeEventListener('toast', follow);
  }, []);
  if (!note) return null;
  const { text, undo } = note;
  return (
    <div class="toast card" role="status" aria-label="Note">
      <span>{text}</span>
      <Problem error={task.error} />
      {undo && (
        <button
          type="button"
          class="small"
          onClick={() => task.run(() => undo().then(() => toast(undefined)))}
        >
          Undo
        </button>
      )}
      <button
        type="button"
        class="quiet small"
        aria-label="Close the note"
        onClick={() => toast(undefined)}
      >
        ×
      </button>
    </div>
  );
}
