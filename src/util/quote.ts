/** Quotes a shell argument if it needs quoting. The result works in sh, bash and zsh. */
export function quote(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
