import { fileURLToPath } from 'node:url';
import { FaultDoesNotFit } from '../../api/target.ts';
import { ManifestError, type SourceLocation } from '../../api/yaml.ts';
import { mistakeAt, ScenarioError } from '../../drill/plan/scenario-error.ts';
import { messageOf } from '../../util/problem.ts';

const ownCode = ['dist/', 'src/', 'verifiers/'].map((folder) =>
  fileURLToPath(new URL(folder, import.meta.resolve('faultdrill/package.json'))),
);

/** Describes an error that a scenario's code threw, with the file and line where it happened. `field` names that code. */
export function asScenarioError(error: unknown, file: string, field?: string): ScenarioError {
  if (error instanceof ScenarioError) return error;
  if (error instanceof ManifestError) return mistakeAt(error.location, error.message, error);
  // jiti reports a syntax error with its place at the end of the message.
  const [, syntax, path = file, line] =
    /^ParseError: ([\s\S]*?)\s+(\/[^\n]*):(\d+):\d+$/.exec(messageOf(error).trim()) ?? [];
  if (syntax) return mistakeAt({ file: path, line: Number(line) }, syntax, error);

  const name = error instanceof Error && error.name !== 'Error' ? `${error.name}: ` : '';
  const cause =
    error instanceof FaultDoesNotFit
      ? `the fault does not fit this app, because ${error.message}`
      : name + messageOf(error);
  return mistakeAt(authorsFrame(error) ?? { file }, field ? `${field}: ${cause}` : cause, error);
}

/** The innermost frame of the stack that is not in faultdrill, a library or Node. */
function authorsFrame(error: unknown): SourceLocation | undefined {
  const stack = error instanceof Error ? (error.stack ?? '') : '';
  return [...stack.matchAll(/^ +at (?:.*? \(|async )?(file:\/\/\/.*|\/.*):(\d+):\d+\)?$/gm)]
    .map(([, path = '', line]) => ({ file: path.startsWith('file:') ? fileURLToPath(path) : path, line: Number(line) }))
    .find(({ file }) => !file.includes('/node_modules/') && !ownCode.some((folder) => file.startsWith(folder)));
}
