import { caller } from './caller.ts';
import { health } from './health.ts';
import { collector, store } from './lines.ts';
import { log } from './log.ts';
import { operator } from './operator.ts';
import { page } from './page.ts';
import { type Role, roles } from './ports.ts';
import { probe } from './probe.ts';
import { proxy } from './proxy.ts';
import { service } from './service.ts';
import { batch, setup } from './tasks.ts';

const programs: Record<Role, () => void | Promise<void>> = {
  service,
  /** A service whose port cannot be configured. */
  appliance: service,
  caller,
  /** A caller that always connects to port 443. */
  consumer: () => caller('443'),
  proxy,
  page,
  probe,
  store,
  collector,
  operator,
  batch,
  setup,
  health,
};

process.on('SIGTERM', () => process.exit(0));
process.on('uncaughtException', (error) => {
  log(`fatal: ${error.message}`);
  process.exit(1);
});

const role = roles.find((each) => each === process.argv[2]);
if (!role) throw new Error(`the first argument must be one of: ${roles.join(', ')}`);
await programs[role]();
