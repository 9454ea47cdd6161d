// Makes a checkout runnable. It installs dependencies and builds, each only if its inputs have changed.
// It is JavaScript (type-checked through JSDoc) because it runs before anything is installed.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const [major = 0, minor = 0] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`faultdrill needs Node 20.19 or newer, and this is ${process.version}. Install a newer Node.`);
  process.exit(3);
}

if (!process.argv.includes('--build-only') && !isInstalled())
  npm('Installing dependencies', ['ci', '--include=dev', '--ignore-scripts']);

const stamp = 'dist/.inputs';
const hash = createHash('sha256');
const sources = ['scripts', 'src', 'scenarios', 'verifiers'].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
);
for (const file of ['package-lock.json', 'tsdown.config.ts', ...sources.sort()])
  if (statSync(file).isFile()) hash.update(file).update(readFileSync(file));
const digest = hash.digest('hex');
if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== digest) {
  rmSync('dist', { recursive: true, force: true });
  npm('Building', ['run', 'build']);
  writeFileSync(stamp, digest);
}

/** npm records what it has installed, whoever ran it. An optional package may be for another platform. */
function isInstalled() {
  /** @type {(file: string) => Record<string, { version?: string; optional?: boolean }>} */
  const packagesIn = (file) => (existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).packages : {});
  const installed = packagesIn('node_modules/.package-lock.json');
  return Object.entries(packagesIn('package-lock.json')).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  );
}

/** @type {(title: string, npmArguments: string[]) => void} */
function npm(title, npmArguments) {
  console.error(`${title}…`);
  // Standard output is kept for the command that follows, which may print JSON.
  if (spawnSync('npm', [...npmArguments, '--loglevel=error'], { stdio: ['ignore', 2, 2] }).status === 0) return;
  console.error(`${title} failed. Fix what npm reports above, and run the command again.`);
  process.exit(3);
}
