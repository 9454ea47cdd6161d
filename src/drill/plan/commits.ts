import { Manifests, ownedBy } from '../../api/manifests.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { Plan, Revision } from './plan.ts';

export interface Commit extends Pick<Revision, 'change' | 'faults'> {
  hoursAgo: number;
  /** The team's objects after the commit. */
  objects: KubeObject[];
}

/** The commits of the app's repository, oldest first: the plan's revisions, among the background's commits. */
export function commitsOf({ app, revisions, background }: Plan): Commit[] {
  const { commitsBefore = [], commitsAfter = [] } = background;
  const [first, ...changes] = revisions as [Revision, ...Revision[]];
  const steps = [
    first,
    ...commitsBefore.map((commit) => ({ ...first, change: commit })),
    ...changes,
    ...commitsAfter.map((commit) => ({ ...(changes.at(-1) ?? first), change: commit })),
  ];
  const innocent = [...commitsBefore, ...commitsAfter];
  // The latest revision is from today, and so are the commits after it.
  const today = Math.max(1, steps.length - commitsAfter.length - 1);
  return steps.map(({ change, objects, faults }, index) => {
    const manifests = new Manifests(objects, app.target);
    const later = innocent.filter((commit) => steps.findIndex((step) => step.change === commit) > index);
    for (const commit of later.toReversed()) commit.revert(manifests);
    const hoursAgo = steps.length - index + 24 * 3 * Math.max(0, today - index);
    return { change, faults, hoursAgo, objects: manifests.objects.filter(ownedBy(app)) };
  });
}
