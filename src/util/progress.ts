/** Says how far a step has got, such as "12 MB". */
export type Report = (detail: string) => void;

/** Where long work reports. The command line draws it; other callers may ignore it. */
export interface Progress {
  step<T>(title: string, work: (report: Report) => Promise<T>): Promise<T>;
  note(text: string): void;
  /** Announces something that changes the machine. It throws if a person at a terminal declines. */
  consent(plan: string): Promise<void>;
  /** Set where standard error is a terminal. Nothing is drawn there until `work` ends, so that a program can draw. */
  lendTerminal?<T>(work: () => Promise<T>): Promise<T>;
}

export const silent: Progress = { step: (_title, work) => work(() => {}), note: () => {}, consent: async () => {} };
