let last = { text: '', at: 0 };

/** A line that repeats the previous one is printed at most once in five seconds. */
export function log(text: string): void {
  if (text === last.text && Date.now() - last.at < 5000) return;
  last = { text, at: Date.now() };
  console.log(`${new Date().toISOString()} ${text}`);
}
