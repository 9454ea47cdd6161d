// A real cluster cannot be made to lose its probe or its engine in the middle of one hook.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openCatalogue } from '../../src/catalogue/catalogue.ts';
import { placeholderLocation } from '../../src/drill/plan/plan.ts';
import { connectDrill } from '../../src/drill/running.ts';
import { ApiError } from '../../src/kube/objects.ts';
import { scratch } from '../support/cli.ts';
import { editedScaffold } from '../support/scaffold.ts';

const refuse = (error) => () => Promise.reject(error);

test.each([
  [
    "context.node('bad')",
    { node: async (script) => (script === 'true' ? '' : Promise.reject(new Error('not found'))) },
    2,
  ],
  ["context.node('good')", { node: refuse(new Error('the engine does not answer')) }, 3],
  ['context.send([])', { api: refuse(new ApiError(413, 'too many requests')) }, 2],
  ['context.send([])', { api: refuse(new ApiError(404, 'pods "probe" not found')) }, 3],
])('when %s fails in a hook, the status is right for whose failure it is (case %#)', async (call, failing, status) => {
  const folder = editedScaffold('mine', {
    'scenario.ts': ['    symptoms:', `    inject: (context) => ${call},\n    symptoms:`],
  });
  const { scenario } = (await openCatalogue([folder], [])).select({ scenario: 'mine', seed: 0 });
  const environment = { directory: { path: scratch() }, kube: { in: () => ({}) }, probe: {}, ...failing };
  const shell = () => ({ workspace: join(scratch(), 'workspace'), port: 30_000 });
  const { plan, context } = connectDrill(environment, { scenario, seed: 0, images: placeholderLocation.images }, shell);
  await expect(plan.faults[0].inject(context)).rejects.toMatchObject({ status });
});
