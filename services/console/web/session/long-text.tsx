import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { isClipped } from '../../../../lib/events/text.ts';
import { Dialog } from '../dialog.tsx';
import { parameters } from '../location.tsx';
import { laidOut, unescaped } from './layout.ts';

interface Props {
  name: string;
  text: string;
  /** What rules have quoted from it. */
  excerpts?: string[];
  failed?: boolean;
}

const complaint = /\b(?:error|fatal|fail(?:ed|ure)?|panic|not found|denied)\b|Error:|错误|失败/i;

/** The lines that matter: those that are searched for, else those quoted, else a failure's complaints. */
function marked(lines: string[], find: string, { excerpts = [], failed }: Props): Set<number> {
  // A rule that knows no telling line quotes the two ends of the whole.
  const quoted = excerpts
    .filter((excerpt) => !isClipped(excerpt))
    .flatMap((excerpt) => unescaped(excerpt).split('\n'))
    .flatMap((line) => line.trim() || []);
  const where = (matters: (line: string) => unknown) =>
    lines.flatMap((line, n) => (matters(line) ? n : []));
  const filled = where((line) => line.trim()).length;
  const choices = [
    where((line) => find && line.toLowerCase().includes(find)),
    where((line) => quoted.some((part) => line.includes(part))),
    where((line) => failed && complaint.test(line)),
  ];
  return new Set(
    choices.find((found, n) => found.length > 0 && (n === 0 || found.length < filled)),
  );
}

export const ClippedNote = () => (
  <p class="muted">This was too long to keep whole. Its middle is missing, at […].</p>
);

function Lines({ shown, ...props }: Props & { shown: string }) {
  const box = useRef<HTMLPreElement>(null);
  const find = parameters().find?.trim().toLowerCase() ?? '';
  const lines = shown.split('\n');
  const marks = marked(lines, find, props);
  useLayoutEffect(() => {
    const first = box.current?.querySelector('mark');
    box.current?.scrollTo(0, first ? first.offsetTop - box.current.clientHeight / 3 : 0);
  }, [shown, find]);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it
    <pre ref={box} tabIndex={0}>
      {lines.map((line, n) => (marks.has(n) ? <mark key={n}>{`${line}\n`}</mark> : `${line}\n`))}
    </pre>
  );
}

/** A command, an output or a piece of evidence, with a way to see it as it was sent and in a larger window. */
export function LongText(props: Props) {
  const { name, text } = props;
  const [asSent, setAsSent] = useState(false);
  const [expanded, setExpanded] = useState(false);
  const readable = useMemo(() => laidOut(text), [text]);
  const shown = (asSent ? text : readable).trimEnd();
  if (!text) return <p class="muted">No {name.toLowerCase()}.</p>;
  const view = (isLarge: boolean) => (
    <section class="long-text" aria-label={name}>
      <div class="line">
        <span class="grow meta">{!isLarge && name}</span>
        {readable !== text && (
          <button type="button" class="quiet small" onClick={() => setAsSent(!asSent)}>
            {asSent ? 'Lay out' : 'As sent'}
          </button>
        )}
        <button type="button" class="quiet small" onClick={() => setExpanded(!isLarge)}>
          {isLarge ? 'Close' : 'Expand'}
        </button>
      </div>
      <Lines {...props} shown={shown} />
      {isClipped(text) && <ClippedNote />}
    </section>
  );
  return (
    <>
      {view(false)}
      {expanded && (
        <Dialog title={name} onClose={() => setExpanded(false)}>
          {view(true)}
        </Dialog>
      )}
    </>
  );
}
