import { useEffect, useMemo, useState } from 'preact/hooks';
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
  const key = useMemo(() => drafts.keyOf(route, fields), [route, JSON.stringify(fields)]);
  useEffect(() => drafts.subscribe(() => setChanges((count) => count + 1)), []);
  const draft: Draft | undefined = drafts.get(key);
  const textarea = (
    <textarea
      id={id}
      {...{ rows, readOnly, placeholder }}
      maxLength={longestText}
      value={draft?.text ?? saved}
      onInput={(event) => drafts.edit(key, { route, fields, base: saved, text: event.currentTarget.value })}
      onBlur={() => drafts.saveAll()}
    />
  );
  return { textarea, draft };
}
