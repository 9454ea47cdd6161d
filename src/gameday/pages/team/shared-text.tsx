import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { longestText } from '../../team/shared-text.ts';
import { type Draft, drafts } from './drafts.ts';

interface SharedTextProps {
  id: string;
  /** Where it is saved, and what else that request needs. */
  route: string;
  fields: object;
  /** The text as the server last showed it. */
  saved: string;
  readOnly?: boolean;
  rows: number;
  placeholder?: string;
}

/** A text that teammates write together. It is saved while they type. */
export function useSharedText({ id, route, fields, saved, readOnly, rows, placeholder }: SharedTextProps) {
  const [, setChanges] = useState(0);
  const key = drafts.keyOf(route, fields);
  useEffect(() => drafts.subscribe(() => setChanges((count) => count + 1)), []);
  const draft: Draft | undefined = drafts.get(key);
  const value = draft?.text ?? saved;
  const ref = useKeptCaret(value);
  const textarea = (
    <textarea
      id={id}
      ref={ref}
      {...{ rows, readOnly, placeholder }}
      maxLength={longestText}
      value={value}
      onInput={(event) => drafts.edit(key, { route, fields, base: saved, text: event.currentTarget.value })}
      onBlur={() => drafts.saveAll()}
    />
  );
  return { textarea, draft: draft?.text === draft?.base ? undefined : draft };
}

/** A browser moves the caret to the end when the text is replaced. This keeps it in its line, as teammates add theirs. */
function useKeptCaret(next: string) {
  const ref = useRef<HTMLTextAreaElement>(null);
  const { value = next, selectionStart = 0 } = ref.current ?? {};
  useLayoutEffect(() => {
    if (value === next || document.activeElement !== ref.current) return;
    const start = value.slice(0, selectionStart).lastIndexOf('\n') + 1;
    const [line] = value.slice(start).split('\n');
    const found = `\n${next}\n`.indexOf(`\n${line}\n`);
    const caret = found < 0 ? selectionStart : found + selectionStart - start;
    ref.current?.setSelectionRange(caret, caret);
  });
  return ref;
}
