// The scripts that a shell on this machine and a game day's terminal both have.
import { readFileSync } from 'node:fs';
import type { ScenarioParams } from '../../api/params.ts';
import { quote } from '../../util/quote.ts';

const read = (name: string): string => readFileSync(new URL(name, import.meta.url), 'utf8');

export const bashCompletion = (): string => read('completion.bash');

/** The body of the `debug` command. A shared cluster does not admit the capability that the profile `general` adds. */
export const debugScript = ({ images, shared }: Pick<ScenarioParams, 'images' | 'shared'>): string =>
  `toolbox=${quote(images.toolbox)} profile=${shared ? 'baseline' : 'general'}\n${read('debug.sh')}`;

export const bashMarks = (): string => read('marks.bash');
