// An ability is something that drills rely on, and that a cluster has on one machine and lacks on another.
import type { Difference } from '../../../verifiers/guards/difference.ts';
import type { Observation } from '../../api/observation.ts';
import { nodeTrafficCure } from '../../cluster/health.ts';
import { Problem } from '../../util/problem.ts';

const kubelet =
  'Run `faultdrill down`, and try again. If it still fails, try another version with `--kubernetes`, and report it.';
const enforcement =
  "kindnet needs the kernel's nft_queue module, and lets everything through without it. On WSL2, run `wsl --update`. On Linux, run `sudo modprobe nft_queue`. Otherwise use a newer or another engine.";

export const abilities = {
  cluster: { title: 'A cluster starts', cure: 'Fix what the evidence names, and try again.' },
  logs: { title: '`kubectl logs` works', cure: kubelet },
  exec: { title: '`kubectl exec` works', cure: kubelet },
  'port-forward': { title: '`kubectl port-forward` works', cure: kubelet },
  'node-port': {
    title: 'A NodePort answers on this machine',
    cure: 'Check that the engine forwards published ports to localhost, and that no VPN or firewall blocks them.',
  },
  'ingress-policy': { title: 'A NetworkPolicy keeps traffic out of a pod', cure: enforcement },
  'egress-policy': { title: 'A NetworkPolicy keeps a pod from calling out', cure: enforcement },
  'allowed-traffic': {
    title: 'What a NetworkPolicy allows gets through',
    cure: "The engine's kernel does not work with kindnet, as some of OrbStack's did not. Upgrade the engine, or use another.",
  },
  'node-traffic': {
    title: 'Pods on different nodes reach each other',
    cure: nodeTrafficCure,
  },
  guards: {
    title: 'The guards accept an untouched cluster',
    cure: 'Drills work, because none of this is held against a fix. Please report it.',
  },
  reuse: {
    title: 'The cluster can be used again after a reset',
    cure: 'Drills work, but each start and reset creates a new cluster, which is slow. Please report it.',
  },
} satisfies Record<string, { title: string; cure: string }>;

export type AbilityId = keyof typeof abilities;
export const abilityIds = Object.keys(abilities) as AbilityId[];

/** The result of trying an ability. */
export interface Ability extends Observation {
  id: AbilityId;
  /** It takes the place of the usual cure. */
  cure?: string;
  /** For `guards`: what they found. */
  differences?: Difference[];
}

export const cureOf = ({ id, cure }: Ability): string => cure ?? abilities[id].cure;

/** Without `guards` or `reuse`, every drill can still be played. */
export const stopsDrills = ({ id, status }: Ability): boolean => status === 'fail' && id !== 'guards' && id !== 'reuse';

export class MissingAbilityProblem extends Problem {
  readonly missing: Ability[];

  constructor(missing: Ability[]) {
    const lines = missing.map(({ id, evidence }) => `- ${id} (${abilities[id].title}): ${evidence}`);
    const later = 'The next start of this drill tries again. Until then, `faultdrill play` offers other drills.';
    super(
      ['This drill needs abilities that clusters lack on this machine:', ...lines].join('\n'),
      [...new Set(missing.map(cureOf)), later].join('\n'),
    );
    this.missing = missing;
  }
}
