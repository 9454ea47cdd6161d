import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import type { ContainerStatus } from '../kube/objects.ts';
import { resultPrefix } from '../workload/agent/messages.ts';

/** The securityContext that the `restricted` Pod Security level requires. */
export const restricted = {
  runAsNonRoot: true,
  runAsUser: 65532,
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  capabilities: { drop: ['ALL'] },
  seccompProfile: { type: 'RuntimeDefault' },
};

/** This PATH finds `node` in a distroless image and in ordinary images. */
export const nodePath = { name: 'PATH', value: '/nodejs/bin:/usr/local/bin:/usr/bin:/bin' };

/** A container that runs one of the agent's roles, on any image that has Node 20 or newer. */
export function agentContainer(image: string, role: 'probe' | 'sockets' | 'restorer' | 'relay', input: unknown) {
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
    .find((each) => each.startsWith(resultPrefix));
  return line === undefined ? undefined : JSON.parse(line.slice(resultPrefix.length));
}

/** The reason why a container cannot start. Undefined if the container may still start without help. */
export function whyNotStarting(status?: ContainerStatus): string | undefined {
  const { reason = '', message = '' } = status?.state?.waiting ?? {};
  return /ErrImage|ImagePull|InvalidImage|(Create|Run)Container/.test(reason) ? `${reason}: ${message}` : undefined;
}
