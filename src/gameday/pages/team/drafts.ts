// Texts that a player has typed, and that the server does not have yet. They survive a reload and the end of a round.
import { fetchJson } from '../use-server.ts';

export interface Draft {
  route: string;
  fields: object;
  /** The saved text that the edit began with. */
  base: string;
  text: string;
  savedAt?: number;
  /** Why the last attempt to save it failed. */
  error?: string;
}

const saveEveryMs = 700;
/** A saved draft is shown for this long, so that teammates' lines do not arrive in the middle of a sentence. */
const idleMs = 2500;

class Drafts {
  /** Each tab has its own storage, and each link its own entry in it. */
  readonly #name = `drafts ${location.pathname}`;
  readonly #all: Record<string, Draft> = JSON.parse(sessionStorage.getItem(this.#name) ?? '{}');
  readonly #listeners = new Set<() => void>();
  #refresh: () => Promise<unknown> = async () => {};
  #saving: Promise<unknown> = Promise.resolve();

  /** Begins to save. `refresh` gets the page's state again. */
  start(refresh: () => Promise<unknown>): void {
    this.#refresh = refresh;
    const loop = () => this.saveAll().then(() => setTimeout(loop, saveEveryMs));
    void loop();
    addEventListener('pagehide', () => {
      for (const { route, fields, base, text } of Object.values(this.#all))
        navigator.sendBeacon(route, JSON.stringify({ ...fields, base, text }));
    });
  }

  keyOf = (route: string, fields: object): string => JSON.stringify([route, fields]);
  get = (key: string): Draft | undefined => this.#all[key];

  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  edit(key: string, draft: Draft): void {
    this.#all[key] = Object.assign(this.#all[key] ?? draft, { text: draft.text });
    this.#changed();
  }

  /** Drops the drafts that can no longer be saved. */
  drop(route: string): void {
    for (const [key, draft] of Object.entries(this.#all)) if (draft.route === route) delete this.#all[key];
    this.#changed();
  }

  saveAll(): Promise<unknown> {
    this.#saving = this.#saving.then(() =>
      Promise.all(Object.entries(this.#all).map(([key, draft]) => this.#save(key, draft))),
    );
    return this.#saving;
  }

  async #save(key: string, draft: Draft): Promise<void> {
    const { route, fields, base, text } = draft;
    try {
      if (text !== base) {
        await fetchJson(route, { ...fields, base, text }, 10);
        Object.assign(draft, { base: text, savedAt: Date.now(), error: undefined });
      } else if (Date.now() - (draft.savedAt ?? 0) > idleMs) {
        // The page must have the new text before it stops showing the draft.
        await this.#refresh();
        if (draft.text === text) delete this.#all[key];
      }
    } catch (error) {
      draft.error = (error as Error).message;
    }
    this.#changed();
  }

  #changed(): void {
    sessionStorage.setItem(this.#name, JSON.stringify(this.#all));
    for (const listener of this.#listeners) listener();
  }
}

export const drafts = new Drafts();
