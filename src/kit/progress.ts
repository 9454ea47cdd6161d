/** Where long work reports. The command line draws it; other callers may ignore it. */
export interface Progress {
  step<T>(title: string, work: () => Promise<T>): Promise<T>;
  note(text: string): void;
  /** Announces something that changes the machine. It throws if a person at a terminal declines. */
  consent(plan: string): Promise<void>;
}

export const silent: Progress = { step: (_title, work) => work(), note: () => {}, consent: async () => {} };
