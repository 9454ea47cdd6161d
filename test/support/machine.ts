import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';

/** Runs once before the tests that need a cluster. Their home outlasts the run, so the engine keeps its images. */
export default async function setup({ provide }) {
  const home = process.env.FAULTDRILL_TEST_HOME || join(tmpdir(), `faultdrill-tests-${process.getuid()}`);
  const faultdrill = execa({ env: { FAULTDRILL_HOME: home }, reject: false, all: true });
  const doctor = await faultdrill`node dist/src/cli/main.js doctor`;
  provide('home', doctor.failed ? '' : home);
  if (!doctor.failed)
    return () => (process.env.FAULTDRILL_TEST_HOME ? undefined : faultdrill`node dist/src/cli/main.js down`);
  if (process.env.CI) throw new Error(`No cluster can run here, and CI may skip no test.\n${doctor.all}`);
  const rule = '!'.repeat(78);
  return () =>
    console.error(
      `\n${rule}\nSKIPPED: every test that needs a real cluster (drills, verify, reset, prove).\n${doctor.all}\n${rule}`,
    );
}
