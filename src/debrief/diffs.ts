// The changes that every format of the debrief shows.
import type { Activity } from './activity.ts';
import type { Debrief, Diff, FaultDebrief } from './debrief.ts';
import { describeChange } from './describe.ts';

/** A log with no net changes has only the requests, which have no diff. */
const asDiffs = (requests: Activity[]): Diff[] =>
  requests.map((request) => ({ title: describeChange(request), diff: '' }));

export const yourFixOf = ({ yourFix, yourChanges }: FaultDebrief): Diff[] => yourFix ?? asDiffs(yourChanges);
export const otherChangesOf = ({ otherChanges, unrelatedChanges }: Debrief): Diff[] =>
  otherChanges ?? asDiffs(unrelatedChanges);
export const noFix = 'No lasting change was found for this cause.';
