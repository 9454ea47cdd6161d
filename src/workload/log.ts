let last = { text: '', at: 0 };

/** A line that only repeats the one before is kept to one every five seconds. */
export function log(text: string): void {
  if (text === last.text && Date.now() - last.at < 5000) return;
  last = { text, at: Date.now() };
  console.log(`${new Date().toISOString()} ${text}`);
}
