// Asks the API server's Pod Security admission what it objects to in a pod.

import { scaled } from '../util/deadline.ts';
import { poll } from '../util/poll.ts';
import type { Api } from './api.ts';
import type { PodTemplate } from './objects.ts';

export interface Violation {
  /** Such as `host namespaces (hostNetwork=true)`. */
  text: string;
  /** The rule, and each value that breaks it. They do not depend on the names of the containers. */
  keys: string[];
}

const warnLabel = 'pod-security.kubernetes.io/warn';

/** Admission warns about a PodTemplate as it would about its pods, and no quota or ServiceAccount has a say in that. */
async function ask(api: Api, namespace: string, { metadata, spec }: PodTemplate): Promise<Violation[]> {
  const template = { metadata: { annotations: metadata?.annotations }, spec };
  const body = { apiVersion: 'v1', kind: 'PodTemplate', metadata: { name: 'trial' }, template };
  const found: Violation[] = [];
  const onWarning = (text: string) => void found.push(...violationsIn(text));
  await api(`/api/v1/namespaces/${namespace}/podtemplates?dryRun=All`, { method: 'POST', body, onWarning });
  return found;
}

/** The warning lists each rule, with its details in parentheses. */
export function violationsIn(warning: string): Violation[] {
  const list = /^would violate PodSecurity "[^"]*": (.*)/s.exec(warning)?.[1] ?? '';
  return [...list.matchAll(/([^(),\s][^(),]*?)(?: \(([^)]*)\))?(?:, |$)/g)].map(([text, rule = '', details = '']) => {
    const values = details.replace(/containers? ("[^"]*"(, )?)+/g, '').match(/"[^"]*"|\w+=true/g) ?? [];
    return { text: text.replace(/, $/, ''), keys: [rule, ...values.map((value) => `${rule} ${value}`)] };
  });
}

/** What anyone may run for a moment: root, with the capabilities that a runtime gives anyway and that files need. */
export const plainPod: PodTemplate = {
  spec: {
    containers: [
      {
        name: 'plain',
        image: 'plain',
        securityContext: {
          runAsUser: 0,
          capabilities: { add: ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'FSETID', 'SETGID', 'SETUID'] },
        },
      },
    ],
  },
};

/** Returns a function that lists how a pod falls short of the level `restricted`. It labels the namespace for that. */
export async function podSecurityJudge(
  api: Api,
  namespace: string,
): Promise<(pod: PodTemplate) => Promise<Violation[]>> {
  const judge = (template: PodTemplate) => ask(api, namespace, template);
  if ((await judge(plainPod)).length > 0) return judge;
  const body = { metadata: { labels: { [warnLabel]: 'restricted' } } };
  await api(`/api/v1/namespaces/${namespace}`, { method: 'PATCH', body });
  // A cluster may exempt its administrators, and then no warning ever comes.
  await poll(
    () => judge(plainPod),
    ({ length }) => length > 0,
    { seconds: scaled(3), everyMs: 50 },
  );
  return judge;
}
