import type { Scenario } from '../src/kit/index.ts';
import hiddenPort from './hidden-port.ts';
import hostpathUid from './hostpath-uid.ts';
import ipv6OnlyBind from './ipv6-only-bind.ts';
import labelTypo from './label-typo.ts';
import mutatingPolicy from './mutating-policy.ts';
import staleTargetPort from './stale-target-port.ts';
import threeLayers from './three-layers.ts';

export const scenarios: Scenario[] = [
  staleTargetPort,
  labelTypo,
  mutatingPolicy,
  hiddenPort,
  hostpathUid,
  ipv6OnlyBind,
  threeLayers,
];
