// Objects of other teams in the app's namespace. A fault and the background use the same names for them.
import { type App, type KubeObject, readManifests, type ScenarioParams } from 'faultdrill';

/** The Services for which the sample program reads a variable, and their ports. */
export const peers = [
  ['statsd', 8125],
  ['redis', 6379],
  ['smtp', 25],
] as const;

export const peerService = (name: string, spec: object): KubeObject => ({
  apiVersion: 'v1',
  kind: 'Service',
  metadata: { name, labels: { team: 'platform' } },
  spec,
});

export const jobNameOf = ({ draw }: ScenarioParams): string => draw.pick('job', ['reindex', 'export', 'thumbnails']);

/** A CronJob that runs once a year. Its pods have the label `part-of` with the target's name. */
export function cronJob({ target: { name } }: App, params: ScenarioParams): KubeObject[] {
  const values = { name, job: jobNameOf(params), image: params.images.app };
  return readManifests(new URL('cronjob.yaml', import.meta.url), values);
}

/** One run of that CronJob. It does not finish during a drill. */
export function runningJob(app: App, params: ScenarioParams): KubeObject {
  const [{ metadata, spec }] = cronJob(app, params) as [KubeObject];
  const { jobTemplate } = spec as { jobTemplate: { spec: object } };
  return {
    apiVersion: 'batch/v1',
    kind: 'Job',
    metadata: { ...metadata, name: `${metadata.name}-29481` },
    spec: jobTemplate.spec,
  };
}

/** It selects no pod of the app. */
export const batchPolicy: KubeObject = {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  metadata: { name: 'isolate-batch', labels: { team: 'security' } },
  spec: { podSelector: { matchLabels: { workload: 'batch' } }, policyTypes: ['Ingress'] },
};
