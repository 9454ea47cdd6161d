import type { Domains, FaultMaker, Scenario } from 'faultdrill';
import { background } from './background.ts';

/** What a drill is about, and where each exam has that. */
const subjects = {
  cluster: { cka: 'Cluster Architecture, Installation and Configuration' },
  design: { cka: 'Workloads and Scheduling', ckad: 'Application Design and Build' },
  scheduling: { cka: 'Workloads and Scheduling' },
  releases: { cka: 'Workloads and Scheduling', ckad: 'Application Deployment' },
  packaging: { cka: 'Cluster Architecture, Installation and Configuration', ckad: 'Application Deployment' },
  configuration: { cka: 'Workloads and Scheduling', ckad: 'Application Environment, Configuration and Security' },
  security: {
    cka: 'Cluster Architecture, Installation and Configuration',
    ckad: 'Application Environment, Configuration and Security',
  },
  probes: { ckad: 'Application Observability and Maintenance' },
  network: { cka: 'Services and Networking', ckad: 'Services and Networking' },
  storage: { cka: 'Storage', ckad: 'Application Design and Build' },
} as const;

/** The exams' domains for these subjects. Every drill also practises the CKA's troubleshooting. */
function domainsOf(names: Story['domains']): Domains {
  const chosen = names.map((name) => subjects[name]);
  return {
    cka: [...new Set(chosen.flatMap((each) => ('cka' in each ? each.cka : []))), 'Troubleshooting'],
    ckad: [...new Set(chosen.flatMap((each) => ('ckad' in each ? each.ckad : [])))],
  };
}

const usualMinutes = { beginner: 10, intermediate: 15, advanced: 20 };

export interface Story extends Omit<Scenario, 'minutes' | 'namespace' | 'app' | 'faults' | 'background' | 'domains'> {
  domains: (keyof typeof subjects)[];
  minutes?: number;
  /** Set this for a variant of the app. */
  app?: Scenario['app'];
}

/** Returns a function that makes a built-in scenario of this app, from its faults and the story around them. */
export const storiesAbout =
  (namespace: string, app: Scenario['app']) =>
  (faults: FaultMaker | FaultMaker[], story: Story): Scenario => ({
    ...{ namespace, app, background, minutes: usualMinutes[story.level], ...story },
    faults: [faults].flat(),
    domains: domainsOf(story.domains),
  });
