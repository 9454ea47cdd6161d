// Objects that decide which pods are admitted. A fault and the background use the same names for them.
import { admissionPolicyVersion, type KubeObject, type Labels, readManifests, type ScenarioParams } from 'faultdrill';

export const checkerOf = ({ draw }: ScenarioParams): string =>
  draw.pick('checker', ['image-scanner', 'policy-agent', 'pod-auditor']);

/** A Service that has no pods, and a validating webhook that calls it for the pods with these labels. */
export function webhook(params: ScenarioParams, matchLabels: Labels): KubeObject[] {
  const values = { checker: checkerOf(params), namespace: params.namespace };
  const objects = readManifests(new URL('webhook.yaml', import.meta.url), values);
  const webhooks = objects.at(-1)?.webhooks as object[];
  for (const each of webhooks) Object.assign(each, { objectSelector: { matchLabels } });
  return objects;
}

/** A policy that sets the memory limit of the pods with these labels, and its binding. */
export function memoryPolicy(params: ScenarioParams, matchLabels: Labels, limit: string): KubeObject[] {
  const values = { api: admissionPolicyVersion(params.kubernetes), limit, namespace: params.namespace };
  const objects = readManifests(new URL('mutating-policy.yaml', import.meta.url), values);
  const binding = objects.at(-1)?.spec as { matchResources: { objectSelector: object } };
  binding.matchResources.objectSelector = { matchLabels };
  return objects;
}

export const quota = (hard: Labels): KubeObject => ({
  apiVersion: 'v1',
  kind: 'ResourceQuota',
  metadata: { name: 'compute', labels: { team: 'platform' } },
  spec: { hard: { pods: '100', ...hard } },
});
