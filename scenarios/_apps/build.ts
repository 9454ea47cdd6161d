import { type ScenarioParams, sampleProgram } from 'faultdrill';

/** A build number for the seed, and the port that this build listens on when it is given none. */
export function buildOf({ draw }: ScenarioParams): { build: string; port: number } {
  const build = `v3.${draw.number('build', 14, 1, 9999)}.0`;
  return { build, port: sampleProgram.defaultPortOf(build) };
}
