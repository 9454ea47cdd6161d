// What an event will need, computed from its file alone.
import { availableParallelism } from 'node:os';
import { imagesFor } from '../drill/plan/images.ts';
import { previewPlan, usesHelm } from '../drill/plan/plan.ts';
import { counted } from '../util/text.ts';
import { machineMemory, memoryFor, mostNodesIn } from './capacity.ts';
import type { EventFile } from './event/file.ts';
import type { SelectRound } from './event/round.ts';
import { requestsPerTeam } from './shared-capacity.ts';

export function needsOf({ name, teams, rounds }: EventFile, select: SelectRound, shared: boolean) {
  const specs = rounds.map((round) => select(round, round.seed ?? 0));
  const previews = specs.map(({ scenario, choice }) => previewPlan(scenario, choice.seed));
  const images = previews.flatMap((preview) => {
    const { roles, own } = imagesFor(preview, true);
    return [...roles, ...own.map((image) => image.name)];
  });
  const nodes = mostNodesIn(specs);
  const [memory, has] = [Math.round(10 * memoryFor(teams.length, nodes)) / 10, machineMemory()];
  const [cores, available] = [Math.ceil(teams.length / 2), availableParallelism()];
  const warnings = [
    !shared && memory > has && `This machine has ${has.toFixed(1)} GiB of memory, so the event would not start here.`,
    !shared && cores > available && `This machine has ${counted(available, 'core')}, so the clusters would be slow.`,
    rounds.some(({ seed }, index) => seed === undefined && specs[index]?.choice.drawn) &&
      'A mystery without a seed is drawn when the event starts, and may then need other images or more nodes.',
  ];
  return {
    name,
    teams,
    rounds: rounds.map(({ minutes }, index) => ({
      scenario: specs[index]?.scenario.id ?? '',
      title: specs[index]?.scenario.title ?? '',
      /** The most that it can take, without added time. */
      minutes: minutes + (specs[index]?.otherMinutes ?? 0),
    })),
    needs: {
      ...(shared
        ? { namespaces: teams.length + 1, pods: 1 + teams.length * requestsPerTeam(specs).pods }
        : { clusters: teams.length, nodes: teams.length * nodes, memoryGiB: memory, cores }),
      images: [...new Set(['terminal', ...images])],
      helm: previews.some(usesHelm),
    },
    warnings: warnings.filter((warning) => typeof warning === 'string'),
  };
}

export type Needs = ReturnType<typeof needsOf>;
