import { cpSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { defineConfig } from 'tsdown';

const common = { platform: 'node', target: 'node20', fixedExtension: false, dts: false, clean: false } as const;

/** dist/ mirrors the sources, so a module finds its YAML and shell files beside itself in both. */
function copyAssets(): void {
  for (const folder of ['src', 'scenarios']) {
    const filter = (path: string) => !path.endsWith('pages') && (!path.endsWith('.ts') || path.includes('scaffold'));
    cpSync(folder, `dist/${folder}`, { recursive: true, filter });
  }
}

/** Each of these becomes one file, with the libraries that it uses. */
const podPrograms = {
  workload: 'src/workload/main.ts',
  api: 'src/workload/api/main.ts',
  network: 'src/workload/network/main.ts',
  storage: 'src/workload/storage/main.ts',
};

/** Each of these libraries is a hundred files, and loading them one by one would slow every command down. */
const joinedLibraries = ['execa', 'yaml', 'diff', 'ora'];

/** Writes a module that exports all that the library does. `export *` would lose the names of a CommonJS one. */
async function entryFor(library: string): Promise<[string, string]> {
  const names = Object.keys(await import(library)).filter((name) => /^[\w$]+$/.test(name));
  const file = `generated/joined-${library}.js`;
  writeFileSync(file, `export { ${names.join(', ')} } from '${library}';\n`);
  return [library, file];
}

/** Only a request with a login loads this, and `check` has none. */
const withoutPg = { neverBundle: ['pg'] };

export default defineConfig([
  {
    ...common,
    entry: [
      'src/**/*.ts',
      'scenarios/**/*.ts',
      'verifiers/**/*.ts',
      '!src/cli/hook.ts',
      '!src/workload/main.ts',
      '!src/workload/*/main.ts',
      '!src/workload/api/**',
      '!src/workload/{probe,agent/ask,agent/probe}.ts',
      '!src/gameday/pages/**',
      '!src/catalogue/scaffold/**',
    ],
    root: '.',
    unbundle: true,
    deps: withoutPg,
    // Built-in scenarios get the authoring API alone, because the package's entry point imports them.
    alias: { faultdrill: resolve('src/api/index.ts') },
    outputOptions: { paths: Object.fromEntries(joinedLibraries.map((name) => [name, `#joined/${name}`])) },
    onSuccess: copyAssets,
  },
  {
    ...common,
    entry: Object.fromEntries(await Promise.all(joinedLibraries.map(entryFor))),
    outDir: 'dist/joined',
    deps: { onlyBundle: false, alwaysBundle: [/./] },
  },
  ...Object.entries(podPrograms).map(([name, file]) => ({
    ...common,
    entry: { [name]: file },
    fixedExtension: true,
    deps: { onlyBundle: false as const, neverBundle: ['pg-native'] },
    outputOptions: { codeSplitting: false },
  })),
  { ...common, entry: { agent: 'src/workload/agent/main.ts' }, fixedExtension: true, minify: true, deps: withoutPg },
  {
    ...common,
    entry: { hook: 'src/cli/hook.ts' },
    fixedExtension: true,
    minify: true,
    deps: { onlyBundle: false, alwaysBundle: [/^(?!pg$)/], ...withoutPg },
    // It is loaded from a data: address. The libraries' `require` needs a path, and a stack trace needs a short name.
    outputOptions: {
      codeSplitting: false,
      postBanner: "import.meta.url = 'file:///faultdrill/check.mjs';",
      postFooter: '//# sourceURL=check.mjs',
    },
  },
  {
    ...common,
    entry: { pages: 'src/gameday/pages/main.tsx' },
    outDir: 'dist/pages',
    tsconfig: 'src/gameday/pages/tsconfig.json',
    platform: 'browser',
    deps: { onlyBundle: false, alwaysBundle: [/./] },
    target: 'es2022',
    minify: true,
    copy: ['src/gameday/pages/pages.css', 'node_modules/@xterm/xterm/css/xterm.css'],
  },
]);
