// A program that holds the lock at the given path until its standard input ends.
import { text } from 'node:stream/consumers';
import { locked } from '../../src/util/lock.ts';

await locked(process.argv[2], 'holding', 0, async () => {
  console.log('held');
  await text(process.stdin);
});
