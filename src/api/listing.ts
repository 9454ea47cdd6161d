import { readFileSync } from 'node:fs';
import type { Scenario } from './scenario.ts';

export type Listing = Pick<Scenario, 'id' | 'title' | 'level' | 'minutes' | 'topics' | 'domains' | 'track'>[];

export const listingOf = (scenarios: Scenario[]): Listing =>
  scenarios.map(({ id, title, level, minutes, topics, domains = {}, track }) => ({
    id,
    title,
    level,
    minutes,
    topics,
    domains,
    track,
  }));

/** The build writes the built-in scenarios' listing here, because loading them would take most of the time of `list`. */
export const listingFile = new URL('dist/listing.json', import.meta.resolve('faultdrill/package.json'));

export const readListing = (): Listing => JSON.parse(readFileSync(listingFile, 'utf8'));
