// Finds how closely a test or a scenario depends on each file.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';

/** These are built into bundles of their own, which the first file loads as data. */
const bundled: Record<string, string[]> = {
  'src/cluster/images/images.ts': ['main', 'api/main', 'network/main', 'storage/main'].map(
    (name) => `src/workload/${name}.ts`,
  ),
  'src/probe/agent.ts': ['src/workload/agent/main.ts'],
  'src/staging/hook/manifests.ts': ['src/cli/hook.ts'],
  'src/gameday/web/routes.ts': ['src/gameday/pages/main.tsx', 'src/gameday/pages/pages.css'],
};

/** No import names the embedded supply's files, the dependencies or the build. A file that they reach stands for them. */
export const asImported = (file: string): string =>
  /^(src\/cluster\/supplies\/embedded\/files\/|package|tsdown)/.test(file)
    ? 'src/cluster/supplies/embedded/recipe.ts'
    : file;

const parse = (file: string) => ts.createSourceFile(file, readFileSync(file, 'utf8'), ts.ScriptTarget.Latest);

/** By each name of the authoring API, the file that declares it. */
function declaringFiles(): Map<string, string> {
  const exported = parse('src/api/index.ts').statements.filter(ts.isExportDeclaration);
  return new Map(
    exported.flatMap(({ exportClause: names, moduleSpecifier: from }) =>
      (names ? (ts.isNamedExports(names) ? [...names.elements] : [names]) : []).map(
        ({ name }) => [name.text, join('src/api', (from as ts.StringLiteral).text)] as const,
      ),
    ),
  );
}

/** Returns a function that lists the files that one file uses when it runs. Paths begin at the project's folder. */
export function usesIn(scenarios: string[]): (file: string) => string[] {
  const [declaring, known] = [declaringFiles(), new Map<string, string[]>()];
  const usedBy = (node: ts.Node, file: string): string[] => {
    if (ts.isImportDeclaration(node)) {
      const { importClause, moduleSpecifier } = node;
      if (importClause?.phaseModifier === ts.SyntaxKind.TypeKeyword) return [];
      const names = importClause?.namedBindings;
      if ((moduleSpecifier as ts.StringLiteral).text === 'faultdrill' && names && ts.isNamedImports(names))
        return names.elements.flatMap(
          ({ name, propertyName = name, isTypeOnly }) => (!isTypeOnly && declaring.get(propertyName.text)) || [],
        );
    }
    if (!ts.isStringLiteralLike(node) && !ts.isTemplateHead(node)) {
      const found: string[] = [];
      node.forEachChild((child) => void found.push(...usedBy(child, file)));
      return found;
    }
    // A text may be an import, or a file beside this one. In a test it may also be a command line.
    const words = file.startsWith('test/') ? node.text.split(' ') : [];
    return [
      ...(/^[\w./-]+\.\w+$/.test(node.text) ? [join(dirname(file), node.text)] : []),
      ...words.slice(0, 1).flatMap((word) => (/^[a-z]+$/.test(word) ? `src/cli/commands/${word}.ts` : [])),
      ...words.filter((word) => scenarios.includes(word)).map((id) => `scenarios/${id}/scenario.ts`),
    ].filter(existsSync);
  };
  return (file) => {
    if (!known.has(file))
      known.set(file, /\.tsx?$/.test(file) ? [...usedBy(parse(file), file), ...(bundled[file] ?? [])] : []);
    return known.get(file) ?? [];
  };
}

/** The fewest imports that lead from one of the entries to a changed file. It is infinite if none do. */
export function distance(entries: string[], changed: string[], uses: (file: string) => string[]): number {
  const seen = new Set<string>();
  for (let steps = 0, files = entries; files.length > 0; steps += 1) {
    if (files.some((file) => changed.includes(file))) return steps;
    for (const file of files) seen.add(file);
    files = [...new Set(files.flatMap(uses))].filter((file) => !seen.has(file));
  }
  return Infinity;
}

export const filesIn = (folder: string): string[] => readdirSync(folder).map((name) => join(folder, name));
