import type { Scenario } from '../api/scenario.ts';
import { trackTitles } from '../api/tracks.ts';

export interface Track {
  id: string;
  title: string;
  /** Scenario ids, in the order in which to play them. */
  steps: string[];
}

type Tracked = Pick<Scenario, 'id' | 'track'>;

/** Scenarios without a track come last. */
export function inTrackOrder<T extends Tracked>(scenarios: T[]): T[] {
  const order = [...Object.keys(trackTitles), undefined];
  const rank = ({ track }: Tracked) => order.indexOf(track?.id);
  return scenarios.toSorted(
    (a, b) => rank(a) - rank(b) || (a.track?.position ?? 0) - (b.track?.position ?? 0) || (a.id < b.id ? -1 : 1),
  );
}

/** The tracks with their scenarios. The last regular track ends with the mystery. */
export function tracksOf(builtIn: Tracked[], own: Tracked[] = []): Track[] {
  const stepsOf = (scenarios: Tracked[], id?: string) =>
    inTrackOrder(scenarios.filter(({ track }) => track?.id === id)).map((scenario) => scenario.id);
  return [
    ...Object.entries(trackTitles).map(([id, title]) => ({
      id,
      title,
      steps: [...stepsOf([...builtIn, ...own], id), ...(id === 'on-call' ? ['mystery'] : [])],
    })),
    { id: 'more', title: 'More scenarios', steps: stepsOf(builtIn) },
    { id: 'own', title: 'Your own scenarios', steps: stepsOf(own) },
  ].filter(({ steps }) => steps.length > 0);
}
