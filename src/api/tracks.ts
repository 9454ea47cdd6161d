/** The levels of difficulty, easiest first. */
export const levels = ['beginner', 'intermediate', 'advanced'] as const;

/** The tracks that a scenario can join, in the order in which they are offered. */
export const trackTitles = {
  'first-week': 'First week',
  workloads: 'Pods and workloads',
  releases: 'Rollouts and releases',
  networking: 'Services and networking',
  storage: 'Storage and state',
  'control-plane': 'Nodes and the control plane',
  'on-call': 'On-call',
};
