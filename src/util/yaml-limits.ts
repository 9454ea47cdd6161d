/** How many values the aliases of one file may expand to. */
export const mostAliased = 1_000_000;

export const tooManyAliases = `its aliases expand to more than ${mostAliased} values. Use fewer aliases, or split the file.`;
