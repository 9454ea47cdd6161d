import { expect, test } from 'vitest';
import { briefingOf } from '../../src/drill/plan/briefing.ts';
import { placeholderLocation, planOf } from '../../src/drill/plan/plan.ts';
import { hintsOf } from '../../src/drill/verify/hint.ts';
import { terminalCommands } from '../../src/gameday/terminal/commands.ts';
import { resultsCsv } from '../../src/gameday/web/results.ts';
import { teamView } from '../../src/gameday/web/views.ts';
import { scenarios } from '../support/drills.ts';
import { control, refusalOf } from '../support/gameday.ts';
import { serveEvent } from './support.ts';

test.each(scenarios)("the briefing and hints of $id name only commands that a team's terminal has", (scenario) => {
  const plan = planOf(scenario, 0, placeholderLocation);
  const text = [briefingOf(plan), ...plan.faults.flatMap(hintsOf)].join('\n');
  const named = [...text.matchAll(/(?:`|^ +)faultdrill ([a-z]+)/gm)].map(([, command]) => command);
  expect(terminalCommands).toEqual(expect.arrayContaining(named));
});

test('a blank message is refused in a sentence', async () => {
  const { links } = await serveEvent();
  expect(await refusalOf(`${links.facilitator}control`, { action: 'message', text: ' ' })).toBe(
    'The message is empty. Type something first.',
  );
});

test('a message that is sent between rounds is shown in the next one', async () => {
  const { event, links } = await serveEvent();
  const message = (text) => ({ action: 'message', text });
  for (const each of [message('Hurry'), { action: 'end' }, message('Back at two'), { action: 'next' }])
    await control(links, each);
  expect(teamView(event, event.teams[0]).messages).toEqual(['Back at two']);
});

test('the export has a round that has not started as not played', async () => {
  const { event } = await serveEvent();
  event.teams[0].summaries[0] = { outcome: 'unsolved', hasStarted: false, points: 0 };
  expect(resultsCsv(event)).toMatch(/,Red,not played,0,/);
});
