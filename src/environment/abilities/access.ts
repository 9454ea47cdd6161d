// The ways in which a player reaches a pod from this machine. Each uses the real kubectl, or a real port.
import { fail, type Observation, pass } from '../../api/observation.ts';
import { adminKubeconfig, kubectlEnv, nodePort } from '../../cluster/record.ts';
import { probeLabels, probeNamespace } from '../../probe/probe.ts';
import { scaled } from '../../util/deadline.ts';
import { waitFor } from '../../util/poll.ts';
import { summaryOf } from '../../util/problem.ts';
import { run } from '../../util/run.ts';
import { workloadEntrypoint } from '../../workload/mount.ts';
import { healthPath } from '../../workload/sample-program.ts';
import { trialOf } from './trial.ts';

const inNamespace = ['--namespace', probeNamespace];

const outcomeOf = (work: Promise<unknown>, evidence: string): Promise<Observation> =>
  work.then(
    () => pass(evidence),
    (error) => fail(summaryOf(error)),
  );

/** Returns why the probe does not answer at this port of this machine. */
async function whyNoAnswer(port: number): Promise<string | undefined> {
  const { ok, status } = await fetch(`http://127.0.0.1:${port}${healthPath}`, {
    signal: AbortSignal.timeout(scaled(1000)),
  });
  return ok ? undefined : `the answer was HTTP ${status}`;
}

export const logs = trialOf('logs', ({ cluster }) =>
  outcomeOf(cluster.kubectl(['logs', 'probe', ...inNamespace]), "A pod's log was read."),
);

export const exec = trialOf('exec', ({ cluster }) => {
  const args = ['exec', 'probe', ...inNamespace, '--', ...workloadEntrypoint.slice(0, 1), '--version'];
  return outcomeOf(cluster.kubectl(args), 'A command ran in a pod.');
});

export const portForward = trialOf('port-forward', async ({ cluster: { tools, directory } }) => {
  const controller = new AbortController();
  const answered = new Promise((resolve, reject) => {
    const onLine = (line: string) => {
      const port = Number(/^Forwarding from \S+:(\d+)/.exec(line)?.[1]);
      if (port) waitFor('an answer through the port', () => whyNoAnswer(port), 10).then(resolve, reject);
    };
    const args = ['port-forward', 'probe', ':8080', '--address', '127.0.0.1', ...inNamespace];
    const env = kubectlEnv(directory, adminKubeconfig(directory));
    run(tools.kubectl, args, { env, onLine, cancelSignal: controller.signal }).then(
      () => reject(new Error('`kubectl port-forward` ended by itself.')),
      reject,
    );
  });
  return outcomeOf(answered, 'A pod answered through a forwarded port.').finally(() => controller.abort());
});

export const hostNodePort = trialOf('node-port', async ({ cluster: { kube, hostPort } }) => {
  const [own, name] = [kube.in(probeNamespace), 'trial'];
  const spec = { type: 'NodePort', selector: probeLabels, ports: [{ port: 8080, nodePort }] };
  await own.apply({ apiVersion: 'v1', kind: 'Service', metadata: { name }, spec });
  const answered = waitFor(`an answer at localhost:${hostPort}`, () => whyNoAnswer(hostPort), 15, 50);
  return outcomeOf(answered, "A pod answered at the node's published port.").finally(() => own.remove('Service', name));
});
