import { exit, Problem } from '../../util/problem.ts';
import type { Home } from '../home.ts';
import type { SupplyName } from '../tools.ts';
import { embedded } from './embedded/supply.ts';
import { host } from './host/supply.ts';
import type { Finding, Supply } from './supply.ts';

export const supplies: Supply[] = [host, embedded];

export const blockers = (findings: Finding[]): Finding[] => findings.filter((finding) => finding.level === 'blocker');

/** Chooses the host supply if the user's engine responds, or else the embedded supply if this machine can build it. */
export async function chooseSupply(home: Home, wanted?: SupplyName, kubernetes?: string): Promise<Supply> {
  const reasons: string[] = [];
  for (const supply of supplies.filter(({ name }) => !wanted || name === wanted)) {
    const found = blockers(await supply.examine(home, kubernetes));
    if (found.length === 0) return supply;
    reasons.push(...found.map(({ what, cure }) => `  ${supply.name}: ${what} ${cure}`));
  }
  throw new Problem(
    `No cluster can run here yet.\n${reasons.join('\n')}`,
    'Fix the problems of one supply, then check with `faultdrill doctor`.',
    exit.environment,
  );
}
