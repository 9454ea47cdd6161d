// The changes that every format of the debrief shows.
import type { Activity } from '../drill/store/activity.ts';
import { groupBy } from '../util/group.ts';
import type { Debrief, Diff, FaultDebrief } from './debrief.ts';
import { describeChange } from './describe.ts';

/** A log with no net changes has only the requests, which have no diff. */
const asDiffs = (requests: Activity[]): Diff[] =>
  requests.map((request) => ({ title: describeChange(request), diff: '', resource: request.resource }));

const mostAlike = 10;

/** Of many changes to one kind of object, only the first few are shown. */
function folded(diffs: Diff[]): Diff[] {
  const groups = groupBy(diffs, ({ resource, title }) => resource ?? title);
  if ([...groups.values()].every(({ length }) => length <= mostAlike)) return diffs;
  return [...groups.values()].flatMap((alike) =>
    alike.length > mostAlike
      ? [...alike.slice(0, 3), { title: `${alike.length - 3} more like these. \`--json\` lists them all.`, diff: '' }]
      : alike,
  );
}

export const yourFixOf = ({ yourFix, yourChanges }: FaultDebrief): Diff[] => folded(yourFix ?? asDiffs(yourChanges));
export const otherChangesOf = ({ otherChanges, unrelatedChanges }: Debrief): Diff[] =>
  folded(otherChanges ?? asDiffs(unrelatedChanges));
export const noFix = 'No lasting change was found for this cause.';
