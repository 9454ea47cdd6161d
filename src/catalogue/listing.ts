import type { Scenario } from '../api/scenario.ts';

export type Listing = Pick<Scenario, 'id' | 'title' | 'level' | 'minutes' | 'topics' | 'domains'>[];

export const listingOf = (scenarios: Scenario[]): Listing =>
  scenarios.map(({ id, title, level, minutes, topics, domains = {} }) => ({
    id,
    title,
    level,
    minutes,
    topics,
    domains,
  }));

/** The build writes the built-in scenarios' listing here, because loading them would take most of the time of `list`. */
export const listingFile = new URL('dist/listing.json', import.meta.resolve('faultdrill/package.json'));
