/** A trial could not be tried. That neither proves nor disproves it. */
export class Untried extends Error {}
