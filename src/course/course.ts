import { existsSync } from 'node:fs';
import type { Scenario } from '../api/scenario.ts';
import { type Catalogue, openCatalogue, userFolders } from '../catalogue/catalogue.ts';
import { matching } from '../catalogue/filter.ts';
import { UsageProblem } from '../util/problem.ts';
import { counted } from '../util/text.ts';
import { defaultPassMark, readCourseFile, type Step } from './file.ts';

export interface CourseStep extends Step, Pick<Scenario, 'id' | 'title' | 'minutes'> {
  /** The scenarios that a play of this step may be. */
  candidates: Scenario[];
}

export interface Course {
  name: string;
  passMark: number;
  steps: CourseStep[];
}

/** Opens a course file, or the track with this id or title. The catalogue has the course's own scenarios too. */
export async function openCourse(given: string, folders?: string[]): Promise<{ course: Course; catalogue: Catalogue }> {
  if (!existsSync(given)) {
    const catalogue = await openCatalogue(folders);
    const typed = given.trim().toLowerCase();
    const track = catalogue.tracks.find(({ id, title }) => id === typed || title.toLowerCase() === typed);
    if (!track)
      throw new UsageProblem(
        `There is no file ${given}, and no track of that name.`,
        `Give a file from \`faultdrill course init\`, or one of these: ${catalogue.tracks.map(({ id }) => id).join(', ')}.`,
      );
    return { course: courseOf(track.title, track.steps, catalogue), catalogue };
  }
  const { value, folders: own, describe, mistakeIn, refuse } = readCourseFile(given);
  refuse(
    own.map((folder, index) => !existsSync(folder) && describe(['scenarios', index], `there is no folder ${folder}.`)),
  );
  const catalogue = await openCatalogue([...userFolders(folders), ...own]);
  const steps: CourseStep[] = [];
  refuse(
    value.steps.map((step, index) =>
      mistakeIn(['steps', index, step.topic ? 'topic' : 'scenario'], () => steps.push(stepOf(step, catalogue))),
    ),
  );
  return { course: { name: value.name, passMark: value.passMark ?? defaultPassMark, steps }, catalogue };
}

export const courseOf = (name: string, ids: string[], catalogue: Catalogue): Course => ({
  name,
  passMark: defaultPassMark,
  steps: ids.map((scenario) => stepOf({ scenario }, catalogue)),
});

function stepOf(step: Step, catalogue: Catalogue): CourseStep {
  const { scenario: id = '', topic, level, faults, pool } = step;
  if (!topic) {
    const { scenario } = catalogue.select({ scenario: id, seed: 0, faults, pool });
    const title = scenario.title + (faults ? `, with ${counted(faults, 'fault')}` : '');
    return { ...step, id: scenario.id, title, minutes: scenario.minutes, candidates: [scenario] };
  }
  const candidates = matching(catalogue.all, { topic, level });
  const minutes = Math.round(candidates.reduce((sum, each) => sum + each.minutes, 0) / candidates.length);
  return {
    ...step,
    id: `topic:${topic}`,
    title: `A drill on ${topic}${level ? `, ${level}` : ''}`,
    minutes,
    candidates,
  };
}
