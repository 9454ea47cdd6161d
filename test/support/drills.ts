import { loadBuiltIn } from '../../src/catalogue/built-in.ts';
import { placeholderLocation, planOf } from '../../src/drill/plan/plan.ts';

export const scenarios = await loadBuiltIn();
export const scenario = (id) => scenarios.find((each) => each.id === id);
export const planFor = (id, seed = 0) => planOf(scenario(id), seed, placeholderLocation);

const at = (seconds) => new Date(Date.UTC(2026, 0, 1) + seconds * 1000).toISOString();
const check = (kind, status) => ({ id: kind, title: kind, kind, status, evidence: '' });

/** Events as a drill of label-typo logs them, each at the given second. */
export const happened = {
  opening: (title = 'The storefront cannot reach the catalog') => [
    {
      type: 'started',
      format: 1,
      scenario: 'label-typo',
      seed: 0,
      title,
      minutes: 10,
      topics: ['services'],
      at: at(-20),
    },
    {
      type: 'ready',
      namespace: 'shop',
      images: placeholderLocation.images,
      url: null,
      workspace: null,
      briefing: '',
      answers: planFor('label-typo').faults,
      audited: 0,
      at: at(0),
    },
  ],
  api: (seconds, verb, resource, name, requestObject = undefined) => ({
    type: 'api',
    at: at(seconds),
    entry: {
      auditID: `${seconds}`,
      verb,
      requestURI: '/',
      requestReceivedTimestamp: at(seconds),
      objectRef: { resource, name, namespace: 'shop' },
      responseStatus: { code: 200 },
      requestObject,
    },
  }),
  hint: (seconds, stage) => ({ type: 'hint', fault: 'label-typo', stage, text: 'Look.', at: at(seconds) }),
  verified: (seconds, status) => ({
    type: 'verified',
    status,
    checks: [check('traffic', status === 'broken' ? 'fail' : 'pass')],
    askedAt: at(seconds),
    at: at(seconds),
  }),
};

export const jsonLines = (events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');
