// Writes generated/shapes.ts: the fields of the objects that `lint` reads, from the schemas that Kubernetes publishes.
// The client library is generated from those.
import { mkdirSync, writeFileSync } from 'node:fs';
import * as library from '@kubernetes/client-node/dist/gen/models/all.js';

/** @type {Record<string, { attributeTypeMap?: { baseName: string; type: string }[] }>} */
const models = /** @type {never} */ (library);

const kinds = `Pod Deployment ReplicaSet StatefulSet DaemonSet ReplicationController Job CronJob Service Ingress
  NetworkPolicy PodDisruptionBudget ConfigMap Secret`.split(/\s+/);

/** @type {Record<string, Record<string, string>>} */
const types = {};

/** A type is a name, `[TYPE]` for a list, or `{TYPE}` for a mapping. @type {(written: string) => string} */
function typeOf(written) {
  const [, item, value] = /^Array<(.*)>$|^\{ \[key: string\]: (.*); \}$/.exec(written) ?? [];
  if (item || value) return item ? `[${typeOf(item)}]` : `{${typeOf(value ?? '')}}`;
  const [name, fields] = [written.replace(/^V1/, ''), models[written]?.attributeTypeMap];
  if (!fields || types[name]) return name;
  // A type can hold itself, so it is known before its fields are.
  types[name] = {};
  types[name] = Object.fromEntries(
    fields.map(({ baseName, type }) => [baseName, baseName === 'status' ? 'any' : typeOf(type)]),
  );
  return name;
}

for (const kind of kinds) typeOf(`V1${kind}`);
const folder = new URL('../generated/', import.meta.url);
mkdirSync(folder, { recursive: true });
writeFileSync(
  new URL('shapes.ts', folder),
  `// Written by scripts/shapes.js.\nexport const types: Record<string, Record<string, string>> = ${JSON.stringify(types)};\n`,
);
