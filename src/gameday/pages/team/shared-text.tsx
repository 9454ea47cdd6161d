import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import * as Y from 'yjs';
import { addEdits, longestText, textOf } from '../../team/edits.ts';
import { drafts } from './drafts.ts';

interface SharedTextProps {
  id: string;
  /** Where it is saved, and what else that request needs. */
  route: string;
  fields: object;
  /** The edits that the server has. */
  edits?: string;
  readOnly?: boolean;
  rows: number;
  placeholder?: string;
}

/** A text that teammates write together. It is saved while they type. */
export function useSharedText({ id, route, fields, edits, ...attributes }: SharedTextProps) {
  const [, setChanges] = useState(0);
  useEffect(() => drafts.subscribe(() => setChanges((count) => count + 1)), []);
  const [draft, ref, isComposing] = [drafts.get(route, fields), useRef<HTMLTextAreaElement>(null), useRef(false)];
  // A new value would end the word that an input method is composing.
  useLayoutEffect(() => void (ref.current && !isComposing.current && show(ref.current, draft.doc, edits)));
  const textarea = (
    <textarea
      {...{ id, ...attributes }}
      ref={ref}
      maxLength={longestText}
      onInput={(event) => {
        isComposing.current = (event as InputEvent).isComposing;
        drafts.edit(draft, event.currentTarget.value, event.currentTarget.selectionEnd);
      }}
      onCompositionEnd={() => (isComposing.current = false)}
      onBlur={() => drafts.saveAll()}
    />
  );
  return { textarea, draft: draft.isUnsaved ? draft : undefined };
}

/** Adds the teammates' edits. The selection stays behind the letters that it was behind. */
function show(textarea: HTMLTextAreaElement, doc: Y.Doc, edits?: string): void {
  const marks = [textarea.selectionStart, textarea.selectionEnd].map((index) =>
    Y.createRelativePositionFromTypeIndex(doc.getText(), index, -1),
  );
  if (edits) addEdits(doc, edits);
  if (textarea.value === textOf(doc)) return;
  textarea.value = textOf(doc);
  const [start = 0, end = 0] = marks.map((mark) => Y.createAbsolutePositionFromRelativePosition(mark, doc)?.index);
  if (document.activeElement === textarea) textarea.setSelectionRange(start, end);
}
