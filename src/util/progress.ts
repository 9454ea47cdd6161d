/** Reports the progress of a step, such as "12 MB". */
export type ShowDetail = (detail: string) => void;

/** Receives progress from slow operations. The CLI shows it; other callers may ignore it. */
export interface Progress {
  step<T>(title: string, work: (report: ShowDetail) => Promise<T>): Promise<T>;
  note(text: string): void;
  /** Announces a change to this machine. Throws if the user is at a terminal and declines. */
  consent(plan: string): Promise<void>;
  /** Set if stderr is a terminal. Pauses the spinner while `work` runs, so that another program can draw there. */
  withSpinnerPaused?<T>(work: () => Promise<T>): Promise<T>;
}

export const silent: Progress = { step: (_title, work) => work(() => {}), note: () => {}, consent: async () => {} };
