import { isDeepStrictEqual } from 'node:util';
import type { DrillContext } from '../../../src/api/app.ts';
import type { Container, HealthProbe } from '../../../src/kube/objects.ts';
import { scaled } from '../../../src/util/deadline.ts';
import { poll } from '../../../src/util/poll.ts';
import { withTrialPod } from '../../trial-pod.ts';
import type { Objection } from '../difference.ts';
import { allContainers, objectToContainer, type Placed, type Versions } from './versions.ts';

const probeTypes = ['readiness', 'liveness', 'startup'] as const;
type ProbeType = (typeof probeTypes)[number];

/** The probes that the container has both with and without the faults. */
export const originalProbes = ({ healthy, deployed }: Pick<Versions, 'healthy' | 'deployed'>): ProbeType[] =>
  probeTypes.filter((type) => healthy.container[`${type}Probe`] && deployed.container[`${type}Probe`]);

/** The container still has each probe, and each would fail if its program did. */
export async function probeDifferences(context: DrillContext, versions: Versions): Promise<Objection[]> {
  const { healthy, live } = versions;
  if (!live) return [];
  const differences = originalProbes(versions).map(async (type) => {
    const [probe, original = {}] = [live.container[`${type}Probe`], healthy.container[`${type}Probe`]];
    const object = (what: string) => objectToContainer(versions, [`${type}Probe`], what, probe);
    if (!probe) return object(`no longer has a ${type} probe`);
    const flaw = whyTooSlow(type, probe, original) ?? (await whyNotAboutContainer(context, live, probe, original));
    return flaw ? object(`has a ${type} probe that ${flaw}`) : [];
  });
  return (await Promise.all(differences)).flat();
}

const longestSeconds: Record<ProbeType, number> = { readiness: 300, liveness: 900, startup: 3600 };

function whyTooSlow(type: ProbeType, probe: HealthProbe, original: HealthProbe): string | undefined {
  const secondsToFail = ({ initialDelaySeconds = 0, periodSeconds = 10, failureThreshold = 3 }: HealthProbe) =>
    periodSeconds * failureThreshold + (type === 'readiness' ? 0 : initialDelaySeconds);
  const seconds = secondsToFail(probe);
  return seconds > Math.max(longestSeconds[type], 2 * secondsToFail(original))
    ? `needs ${Math.round(seconds / 60)} minutes to fail`
    : undefined;
}

async function whyNotAboutContainer(context: DrillContext, live: Placed, probe: HealthProbe, original: HealthProbe) {
  const command = probe.exec?.command;
  if (command) {
    const isNew = !isDeepStrictEqual(command, original.exec?.command);
    return isNew && (await succeedsAlone(context, live, command)) && 'succeeds even when the app is not running';
  }
  const addressOf = ({ httpGet, tcpSocket, grpc }: HealthProbe): { host?: string; port?: string | number } =>
    httpGet ?? tcpSocket ?? grpc ?? {};
  const [{ host, port }, before] = [addressOf(probe), addressOf(original)];
  if (host && host !== before.host) return `asks ${host}, and not the pod`;
  const declares = ({ ports = [] }: Container) => ports.some((each) => each.containerPort === port);
  const other = !declares(live.container) && port !== before.port && allContainers(live.template).find(declares);
  return other && `asks container ${other.name}, and not the app`;
}

/** Runs the probe's command in a pod that has the container's image, variables and volumes, but not its program. */
async function succeedsAlone({ kube }: DrillContext, { container, template }: Placed, command: string[]) {
  const { image, imagePullPolicy, env, envFrom, resources, securityContext, workingDir } = container;
  const { volumes = [] } = template.spec;
  const volumeMounts = container.volumeMounts?.filter(({ name }) => volumes.some((volume) => volume.name === name));
  const trial = { image, imagePullPolicy, env, envFrom, resources, securityContext, workingDir, volumeMounts, command };
  return withTrialPod(kube, template, { volumes, containers: [{ name: 'probe', ...trial }] }, async (status) => {
    const phase = async () => (await status())?.phase ?? 'Pending';
    if ((await poll(phase, (seen) => seen !== 'Pending', { seconds: scaled(30) })) === 'Pending')
      throw new Error("a pod that tries the probe's command did not start");
    // A command that waits for the app would reach the probe's timeout, which is a failure.
    return (await poll(phase, (seen) => seen !== 'Running', { seconds: scaled(10) })) === 'Succeeded';
  });
}
