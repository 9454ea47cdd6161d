/** The domains of the two exams, as the CNCF's curriculum names them. */
export const examDomains = {
  cka: [
    'Cluster Architecture, Installation and Configuration',
    'Workloads and Scheduling',
    'Services and Networking',
    'Storage',
    'Troubleshooting',
  ],
  ckad: [
    'Application Design and Build',
    'Application Deployment',
    'Application Observability and Maintenance',
    'Application Environment, Configuration and Security',
    'Services and Networking',
  ],
} as const;

/** Some domains of each exam. */
export type Domains = { [Exam in keyof typeof examDomains]?: (typeof examDomains)[Exam][number][] };
