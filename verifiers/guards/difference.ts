import type { KubeObject, Ref } from '../../src/kube/objects.ts';

/** One way in which the live state is worse than it should be. Only this is stored, and compared. */
export interface Difference {
  object: Ref;
  /** The part of the object. It is empty for the whole. */
  path: string[];
  before?: unknown;
  after?: unknown;
}

/** A difference, and how a guard tells the player of it. */
export interface Objection extends Difference {
  sentence: string;
}

export const refTo = ({ kind, metadata: { name, namespace } }: KubeObject): Ref => ({ kind, name, namespace });

export function objectTo(
  object: Ref,
  path: string[],
  sentence: string,
  values: Pick<Difference, 'before' | 'after'> = {},
): Objection {
  return { object, path, ...values, sentence };
}

export const differenceOf = ({ sentence: _sentence, ...difference }: Objection): Difference => difference;

const keyOf = ({ object: { kind, name, namespace }, path, before, after }: Difference): string =>
  JSON.stringify([kind, name, namespace, path, before, after]);

/** The objections to differences other than the `known` ones. */
export function apartFrom<T extends Difference>(known: Difference[], found: T[]): T[] {
  const keys = new Set(known.map(keyOf));
  return found.filter((each) => !keys.has(keyOf(each)));
}

const mostSentences = 4;

export function listed(objections: Pick<Objection, 'sentence'>[]): string {
  const distinct = [...new Set(objections.map(({ sentence }) => sentence))];
  const more = distinct.length - mostSentences;
  return [...distinct.slice(0, mostSentences), ...(more > 0 ? [`There are ${more} more.`] : [])].join(' ');
}
