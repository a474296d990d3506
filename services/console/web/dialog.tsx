import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { limits } from '../../../lib/events/limits.ts';
import { useTask } from './api.ts';
import { Problem } from './states.tsx';

interface Props {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, children }: Props) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    element.current?.showModal();
    return () => queueMicrotask(() => opener?.focus({ preventScroll: true }));
  }, []);
  return (
    <dialog ref={element} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}

/** Asks before a decision that the audit will show. `reason` says whether it takes one. */
export function Confirm(
  props: Props & {
    verb: string;
    reason?: 'required' | 'optional';
    act(reason: string): Promise<unknown>;
  },
) {
  const [reason, setReason] = useState('');
  const task = useTask();
  const submit = (event: Event) => {
    event.preventDefault();
    task.run(() => props.act(reason.trim()).then(props.onClose));
  };
  return (
    <Dialog title={props.title} onClose={props.onClose}>
      <form onSubmit={submit}>
        {props.children}
        {props.reason && (
          <label class="field">
            {props.reason === 'required' ? 'Reason' : 'Reason (optional)'}
            <input
              value={reason}
              maxLength={limits.statementChars}
              onInput={(event) => setReason(event.currentTarget.value)}
            />
          </label>
        )}
        <Problem error={task.error} />
        <div class="actions">
          <button type="button" onClick={props.onClose}>
            Cancel
          </button>
          <button
            type="submit"
            class="primary"
            disabled={task.busy || (props.reason === 'required' && !reason.trim())}
          >
            {props.verb}
          </button>
        </div>
      </form>
    </Dialog>
  );
}
