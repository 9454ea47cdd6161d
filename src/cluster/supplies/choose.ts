import { exit, Problem } from '../../util/problem.ts';
import type { Home } from '../home.ts';
import { embedded } from './embedded/supply.ts';
import { host } from './host/supply.ts';
import type { Finding, Supply, SupplyName } from './supply.ts';

export const supplies: Supply[] = [host, embedded];

export const blockers = (findings: Finding[]): Finding[] => findings.filter((finding) => finding.level === 'blocker');

/** The user's own engine if one answers, otherwise the embedded one if this machine can build it. */
export async function chooseSupply(home: Home, wanted?: SupplyName, kubernetes?: string): Promise<Supply> {
  const reasons: string[] = [];
  for (const supply of supplies.filter(({ name }) => !wanted || name === wanted)) {
    const found = blockers(await supply.examine(home, kubernetes));
    if (found.length === 0) return supply;
    reasons.push(...found.map(({ what, cure }) => `  ${supply.name}: ${what} ${cure}`));
  }
  throw new Problem(
    `No cluster can run here yet.\n${reasons.join('\n')}`,
    'Mend one supply, then check with `faultdrill doctor`.',
    exit.environment,
  );
}
