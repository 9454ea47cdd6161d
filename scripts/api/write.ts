import wrapAnsi from 'wrap-ansi';
import type { Export, Member } from './read.ts';

/** Every public name with its signature, and no prose. So a change here is a change that users' programs can notice. */
export function reportOf(names: Export[]): string {
  const line = ({ signature }: Member) => `${signature}\n`;
  const entries = names
    .toSorted((a, b) => (a.name < b.name ? -1 : 1))
    .map((each) => line(each) + each.members.map((member) => `  ${line(member)}`).join(''));
  return `# The public API of faultdrill. \`npm run api\` writes this file, and a test compares it with the source.\n\n${entries.join('')}`;
}

/** The reference's sections, by the files that declare their names. */
const sections: Record<string, RegExp> = {
  Scenarios: /api\/(scenario|params|random|domains|nodes|tracks)|duel\/recorded/,
  Apps: /api\/(app|target|observation)/,
  Faults: /api\/(fault|hops)|verifiers\/waits/,
  Manifests: /api\/(manifests|yaml)/,
  Commands: /api\/commands/,
  Checks: /^verifiers|^src\/traffic/,
  'Reading a running drill': /api\/(live|ports)/,
  'Built-in apps and faults': /^(scenarios|generated)/,
  'The sample program': /^src\/workload/,
  Kubernetes: /^src\/(kube|cluster)/,
  Helpers: /^src\/util|api\/subset/,
};

const sectionOf = ({ file }: Export) => Object.keys(sections).find((title) => sections[title]?.test(file));
const wrap = (text: string, indent = '') => wrapAnsi(text, 118).replaceAll('\n', `\n${indent}`);
const code = (text: string) => (text.includes('`') ? `\`\` ${text} \`\`` : `\`${text}\``);

/** These are Kubernetes' own objects, which its documentation describes. */
const isKubernetesType = ({ file, signature }: Export) =>
  file.endsWith('kube/objects.ts') && /^(type (?!ObjectOf)|interface \w+ extends KubeObject)/.test(signature);

function item({ signature, doc, required }: Member): string {
  const mark = required ? `**Required.** ${doc}` : doc;
  return `- ${code(signature)}${mark ? `\\\n  ${wrap(mark, '  ')}` : ''}\n`;
}

/** Users write these, so they come first, and it matters which fields are required. */
const written = [
  'Scenario',
  'OwnImage',
  'MysteryEntry',
  'Addable',
  'App',
  'Target',
  'Check',
  'Verifier',
  'Observation',
  'Fault',
  'Wait',
  'Pending',
  'Hint',
  'Fix',
  'Shortcut',
  'Lesson',
  'Route',
  'Request',
  'Ref',
  'KubeObject',
  'PollOptions',
  'parts.ServicePart',
];

const rankOf = ({ name }: Export) => (written.includes(name) ? written.indexOf(name) : written.length);

function sectionText(title: string, names: Export[]): string {
  const kubernetesTypes = names.filter(isKubernetesType).map(({ name }) => code(name));
  const described = names.filter((each) => !isKubernetesType(each));
  const simple = described.filter(({ members }) => members.length === 0);
  const blocks = described
    .filter(({ members }) => members.length > 0)
    .sort((a, b) => rankOf(a) - rankOf(b))
    .map(({ name, signature, doc, members }) => {
      const items = members.map((member) => item({ ...member, required: member.required && written.includes(name) }));
      return `\n### ${code(signature)}\n\n${doc && `${wrap(doc)}\n\n`}${items.join('')}`;
    });
  const types = `These types describe objects as the API server sends them, with the fields of Kubernetes' own API reference: ${kubernetesTypes.join(', ')}.`;
  const heading = blocks.length > 0 ? '\n### Other names\n' : '';
  return [
    `\n## ${title}\n`,
    kubernetesTypes.length > 0 ? `\n${wrap(types)}\n` : '',
    ...blocks,
    simple.length > 0 ? `${heading}\n${simple.map(item).join('')}` : '',
  ].join('');
}

/** The reference, made from the doc comments. It throws if a public name has none. */
export function referenceOf(names: Export[]): string {
  const lacksDoc = ({ doc, signature }: Member) => !doc && !signature.startsWith('new ');
  const missing = names
    .filter((each) => !isKubernetesType(each))
    .flatMap((each) => [each, ...each.members].filter(lacksDoc).map(({ signature }) => `${each.file}: ${signature}`));
  if (missing.length > 0) throw new Error(`These public names need a doc comment:\n${missing.join('\n')}`);
  const homeless = names.find((each) => !sectionOf(each));
  if (homeless) throw new Error(`${homeless.file} is in no section of the reference. Add it in scripts/api/write.ts.`);
  return Object.keys(sections)
    .map((title) =>
      sectionText(
        title,
        names.filter((each) => sectionOf(each) === title),
      ),
    )
    .join('');
}
