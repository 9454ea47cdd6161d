// The shared texts of a page. Edits that the server does not have yet survive a reload and the end of a round.
import * as Y from 'yjs';
import { addEdits, editsOf, setText } from '../../team/edits.ts';
import { fetchJson } from '../use-server.ts';

export interface Draft {
  route: string;
  fields: object;
  doc: Y.Doc;
  isUnsaved?: boolean;
  /** Why the last attempt to save it failed. */
  error?: string;
}

const saveEveryMs = 700;

const bodyOf = ({ fields, doc }: Draft) => ({ ...fields, edits: editsOf(doc) });

class Drafts {
  /** Each tab has its own storage, and each link its own entry in it. */
  readonly #name = `edits ${location.pathname}`;
  readonly #all = new Map<string, Draft>();
  readonly #listeners = new Set<() => void>();
  #saving: Promise<unknown> = Promise.resolve();

  /** Begins to save. */
  start(): void {
    for (const [route, fields, edits] of JSON.parse(sessionStorage.getItem(this.#name) ?? '[]'))
      addEdits(Object.assign(this.get(route, fields), { isUnsaved: true }).doc, edits);
    const loop = () => this.saveAll().then(() => setTimeout(loop, saveEveryMs));
    void loop();
    addEventListener('pagehide', () => {
      for (const draft of this.#unsaved()) navigator.sendBeacon(draft.route, JSON.stringify(bodyOf(draft)));
    });
  }

  /** `route` is where the text is saved, and `fields` is what else that request needs. */
  get(route: string, fields: object): Draft {
    const key = JSON.stringify([route, fields]);
    const draft = this.#all.get(key) ?? { route, fields, doc: new Y.Doc() };
    this.#all.set(key, draft);
    return draft;
  }

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  edit(draft: Draft, text: string, caret: number): void {
    setText(draft.doc, text, caret);
    draft.isUnsaved = true;
    this.#changed();
  }

  /** Drops the drafts that can no longer be saved. */
  drop(route: string): void {
    for (const [key, draft] of this.#all) if (draft.route === route) this.#all.delete(key);
    this.#changed();
  }

  saveAll(): Promise<unknown> {
    this.#saving = this.#saving.then(() => Promise.all(this.#unsaved().map((draft) => this.#save(draft))));
    return this.#saving;
  }

  #unsaved(): Draft[] {
    return [...this.#all.values()].filter(({ isUnsaved }) => isUnsaved);
  }

  async #save(draft: Draft): Promise<void> {
    const body = bodyOf(draft);
    await fetchJson(draft.route, body, 10).then(
      () => Object.assign(draft, { isUnsaved: editsOf(draft.doc) !== body.edits, error: undefined }),
      (error: Error) => (draft.error = error.message),
    );
    this.#changed();
  }

  #changed(): void {
    const kept = this.#unsaved().map(({ route, fields, doc }) => [route, fields, editsOf(doc)]);
    sessionStorage.setItem(this.#name, JSON.stringify(kept));
    for (const listener of this.#listeners) listener();
  }
}

export const drafts = new Drafts();
