import type { Domains } from 'faultdrill';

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
export function domains(...names: (keyof typeof subjects)[]): Domains {
  const chosen = names.map((name) => subjects[name]);
  return {
    cka: [...new Set(chosen.flatMap((each) => ('cka' in each ? each.cka : []))), 'Troubleshooting'],
    ckad: [...new Set(chosen.flatMap((each) => ('ckad' in each ? each.ckad : [])))],
  };
}
