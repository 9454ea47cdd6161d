// Tries an app whose folder has been written, with made-up secrets first.
import { join } from 'node:path';
import { type Settings, settingsName } from '../catalogue/adopted/settings.ts';
import type { DrillOptions } from '../drill/lifecycle/options.ts';
import { UnhealthyProblem } from '../drill/verify/healthy.ts';
import { type Adopted, adopt, type Wanted } from './adopt.ts';
import type { Blocked } from './blocked.ts';
import { type Adoption, prepareFolder } from './prepare.ts';
import { updateSettings } from './settings-file.ts';

/** `blocked` gets what the app tried to reach, also if this throws. */
export async function runAdoption(
  adoption: Adoption & { mayTakeReal: boolean },
  options: DrillOptions,
  wanted: Wanted,
  blocked: Blocked[],
): Promise<Adopted> {
  const { folder, progress, allowNetwork, mayTakeReal } = adoption;
  const useSecrets = async (secrets: Settings['secrets']) => {
    await updateSettings(join(folder, settingsName), { secrets: secrets ?? '' });
    await prepareFolder({ ...adoption, progress: { ...progress, note: () => {} } });
  };
  return adopt(folder, options, wanted, blocked).catch(async (error: unknown) => {
    // Only the running app can show that a value cannot be made up, as when an image has the token that a probe sends.
    // Real credentials are never tried, unasked, on an app that has a way out or is looking for one.
    if (!(error instanceof UnhealthyProblem) || !mayTakeReal || allowNetwork || blocked.length > 0) throw error;
    progress.note(
      'The app does not work with made-up secrets, so it is tried with its own. They stay in private.json, which git ignores.',
    );
    await useSecrets('real');
    return adopt(folder, options, wanted, blocked).catch(async (again: unknown) => {
      if (again instanceof UnhealthyProblem) await useSecrets(undefined);
      throw again;
    });
  });
}
