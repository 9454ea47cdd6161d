/** One shell word, quoted only where it must be, in a way that sh, bash and zsh all read alike. */
export function quote(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
