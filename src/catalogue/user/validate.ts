import { z } from 'zod';
import { mistakeAt } from '../../drill/plan/scenario-error.ts';

/** Throws a ScenarioError that names every field that is wrong, with the reason. `field` is the value's own path. */
export function validate(schema: z.ZodType, value: unknown, file: string, field?: string): void {
  const { error } = schema.safeParse(value, {
    error(issue) {
      if (issue.code === 'unrecognized_keys')
        return `has no field "${issue.keys.join('" or "')}". docs/api.md lists the fields, and CHANGELOG.md says what replaces a removed one`;
      return issue.input === undefined && issue.code !== 'custom' ? 'is missing' : undefined;
    },
  });
  if (!error) return;
  const pathOf = (path: PropertyKey[]) => [field, z.core.toDotPath(path)].filter(Boolean).join('.') || 'default export';
  throw mistakeAt({ file }, error.issues.map(({ path, message }) => `${pathOf(path)}: ${message}`).join('; '));
}
