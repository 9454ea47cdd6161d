import { expect, test } from 'vitest';
import { runGate } from '../../src/staging/blindspot/gate.ts';

test('a gate is a bash command that gets the variables, and its exit status decides the result', async () => {
  const gate = 'false | true; echo "$FAULTDRILL_SERVICE$NOT_SET"; [[ $FAULTDRILL_SERVICE == good ]]';
  const run = (name) => runGate(gate, { FAULTDRILL_SERVICE: name }, 60);
  expect(await run('good')).toEqual({ status: 'pass', detail: 'exit 0', output: 'good' });
  expect(await run('bad')).toEqual({ status: 'fail', detail: 'exit 1', output: 'bad' });
});

test('a gate that times out is killed with its children, and its result is unknown', async () => {
  // The child holds the output pipe open, so runGate returns only if the child was killed too.
  expect(await runGate('sleep 600 & wait', {}, 1)).toMatchObject({ status: 'unknown', detail: 'no result in 1 s' });
});
