// Writes NAME/faultdrill.yaml. Once the user has edited it, all that they wrote stays.
import { readFile } from 'node:fs/promises';
import writeFileAtomic from 'write-file-atomic';
import { type Document, isMap, isScalar, parseAllDocuments, parseDocument, Scalar, visit } from 'yaml';
import type { Settings } from '../catalogue/adopted/settings.ts';
import { escapeControls } from '../util/text.ts';
import { normalizeKey, userText } from '../util/user-file.ts';

export const emptySettings = (
  name: string,
): string => `# What healthy means for ${name}. After an edit, run the same \`faultdrill adopt\` again.
format: 1
name: ${name}

# How many seconds a healthy pod may run before it is Ready.
startSeconds:

# made-up or real. Real values are kept in private.json, which git ignores. If this is empty,
# \`adopt\` makes them up, and takes the real ones only if the app does not work without them.
secrets:

# Each request goes through its Service. If the list is empty, \`adopt\` learns it from the app.
#   http, https, h2c: path, headers, status (a list), body (a regular expression)
#   tcp, tls, udp: send (in double quotes for \\r\\n), body. With neither, a connection must stay open.
#   grpc, grpcs, postgres, redis, memcached: the server must say that it works.
# \`faultdrill check NAMESPACE --config\` takes this file too.
checks: []

# Objects that are not deployed, such as [Deployment/worker, jobs/CronJob/*].
leaveOut: []

# Files with objects that the app lacks, such as a Secret. One with the name of an object replaces it.
add: []

# Files from \`docker save\`. Other images come from your engine. All paths begin at this folder.
images: []
`;

type Written = Partial<Pick<Settings, 'checks' | 'images' | 'startSeconds'> & { secrets: string }>;

/** Sets these keys. `remarks` become comments below the checks. */
export async function updateSettings(file: string, values: Written, remarks: string[] = []): Promise<void> {
  const documents = parseAllDocuments(userText(await readFile(file)), { schema: 'failsafe' });
  const document: Document = documents.find(({ contents }) => isMap(contents)) ?? parseDocument('{}');
  for (const [key, value] of Object.entries(values)) {
    const typed = isMap(document.contents)
      ? document.contents.items.find((pair) => normalizeKey(String(pair.key)) === normalizeKey(key))
      : undefined;
    const node = document.createNode(
      JSON.parse(JSON.stringify(value), (_key, each) => (typeof each === 'number' ? String(each) : each)),
    );
    visit(node, {
      Pair(_key, pair) {
        const name = String(pair.key);
        if (name === 'status') Object.assign(pair.value as object, { flow: true });
        if (isScalar(pair.value) && name === 'send') pair.value.type = Scalar.QUOTE_DOUBLE;
        if (isScalar(pair.value) && name === 'body') pair.value.type = Scalar.QUOTE_SINGLE;
      },
    });
    if (key === 'checks' && remarks.length > 0)
      node.comment = remarks.map((remark) => ` ${escapeControls(remark)}`).join('\n');
    if (typed) typed.value = node;
    else document.set(key, node);
  }
  await writeFileAtomic(
    file,
    document.toString({ flowCollectionPadding: false, lineWidth: 0, doubleQuotedMinMultiLineLength: Infinity }),
  );
}
