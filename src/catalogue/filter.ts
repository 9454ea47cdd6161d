import { UsageProblem } from '../util/problem.ts';

export interface Filter {
  topic?: string;
  level?: string;
}

const plain = (topic: string): string => topic.toLowerCase().replace(/[\s_-]/g, '');

/** The scenarios that have this topic and this level. It throws if there is none. */
export function matching<T extends { topics: string[]; level: string }>(scenarios: T[], { topic, level }: Filter): T[] {
  const onTopic = scenarios.filter(
    ({ topics }) => topic === undefined || topics.some((each) => plain(each) === plain(topic)),
  );
  if (onTopic.length === 0) {
    const known = [...new Set(scenarios.flatMap(({ topics }) => topics))].sort();
    throw new UsageProblem(
      `No scenario has the topic "${topic}". The topics are ${known.join(', ')}.`,
      'Give one of those.',
    );
  }
  const found = onTopic.filter((each) => each.level === (level ?? each.level));
  if (found.length > 0) return found;
  const present = [...new Set(onTopic.map((each) => each.level))].join(' or ');
  throw new UsageProblem(
    `No scenario${topic ? ` on ${topic}` : ''} has the level ${level}.`,
    `Leave the level out, or give ${present}.`,
  );
}
