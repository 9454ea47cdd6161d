import { type ScenarioParams, sampleProgram } from 'faultdrill';

/** The seed's build number, and the port that this build listens on when PORT is not set. */
export function buildOf({ draw }: ScenarioParams): { build: string; port: number } {
  const build = `v3.${draw.number('build', 14, 1, 9999)}.0`;
  return { build, port: sampleProgram.defaultPortOf(build) };
}
