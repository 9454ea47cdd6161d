import { appName } from './listen.ts';
import { log } from './log.ts';

/** A job that works for a day and listens on nothing. */
export function batch(): void {
  let done = 0;
  log(`${appName} has started`);
  setInterval(() => (++done < 8640 ? log(`finished batch ${done} of 8640`) : process.exit(0)), 10_000);
}

/** A one-off step that is done at once. */
export function setup(): void {
  log('the schema is up to date; nothing more to do');
}
