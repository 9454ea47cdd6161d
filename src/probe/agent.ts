import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { ContainerStatus } from '../kube/objects.ts';
import { resultMark } from '../workload/agent/protocol.ts';

/** What the `restricted` Pod Security level asks of a container. */
export const restricted = {
  runAsNonRoot: true,
  runAsUser: 65532,
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

/** With this, `node` is found in a distroless image and in any other that has it. */
export const nodePath = { name: 'PATH', value: '/nodejs/bin:/usr/local/bin:/usr/bin:/bin' };

/** A container that runs one of the agent's roles, on any image that has Node 20 or newer. */
export function agentContainer(image: string, role: 'survey' | 'sockets' | 'restorer', input: unknown) {
  const program = readFileSync(new URL('dist/agent.mjs', import.meta.resolve('faultdrill/package.json')));
  return {
    name: role,
    image,
    imagePullPolicy: 'IfNotPresent',
    command: ['node', '--eval', "import('data:text/javascript;base64,' + process.env.PROGRAM)"],
    env: [
      nodePath,
      { name: 'UV_THREADPOOL_SIZE', value: '32' },
      { name: 'ROLE', value: role },
      { name: 'INPUT', value: gzipSync(JSON.stringify(input)).toString('base64') },
      { name: 'PROGRAM', value: program.toString('base64') },
    ],
    securityContext: restricted,
  };
}

export function resultIn<T>(log: string): T | undefined {
  const line = log
    .split('\n')
    .slice(0, -1)
    .find((each) => each.startsWith(resultMark));
  return line === undefined ? undefined : JSON.parse(line.slice(resultMark.length));
}

/** Why a container will not start, where waiting would not help. */
export function whyNotStarting(status?: ContainerStatus): string | undefined {
  const { reason = '', message = '' } = status?.state?.waiting ?? {};
  return /ErrImage|ImagePull|InvalidImage|(Create|Run)Container/.test(reason) ? `${reason}: ${message}` : undefined;
}
