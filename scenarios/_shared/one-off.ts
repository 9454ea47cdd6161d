import { lines, type ScenarioParams, toYaml } from 'faultdrill';

/** Commands that run a script in a pod of its own, print its output, and delete the pod. */
export function runOnce({ kubectl }: ScenarioParams, image: string, script: string, claimName?: string): string {
  const container = {
    name: 'script',
    image,
    command: ['sh', '-ec', script],
    ...(claimName && { volumeMounts: [{ name: 'data', mountPath: '/data' }] }),
  };
  const spec = {
    restartPolicy: 'Never',
    securityContext: { runAsUser: 999 },
    containers: [container],
    ...(claimName && { volumes: [{ name: 'data', persistentVolumeClaim: { claimName } }] }),
  };
  const pod = toYaml({ apiVersion: 'v1', kind: 'Pod', metadata: { name: 'one-off' }, spec });
  return lines(
    `${kubectl} apply -f - >/dev/null <<'END'\n${pod}END`,
    `${kubectl} wait pod/one-off --for jsonpath='{.status.phase}'=Succeeded --timeout 90s >/dev/null`,
    `${kubectl} logs one-off`,
    `${kubectl} delete pod one-off >/dev/null`,
  );
}
