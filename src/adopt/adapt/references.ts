import { pathOf } from '../../catalogue/adopted/objects.ts';
import type { Keyed } from '../../kube/objects.ts';
import { referencesOf } from '../../kube/references.ts';
import { digest } from '../../util/digest.ts';
import type { Adaptation } from './adaptation.ts';
import { templatesIn } from './pods.ts';

/** A fault edits `data`, and the API server would write `stringData` over it. */
export function encodeSecrets(app: Adaptation): void {
  for (const secret of app.all('Secret')) {
    for (const [key, value] of Object.entries(secret.stringData ?? {}))
      secret.data = { ...secret.data, [key]: Buffer.from(String(value)).toString('base64') };
    delete secret.stringData;
  }
}

const madeUp =
  'Created with made-up values, because the manifests lack it. To give it other keys, list a file under `add`';

/**
 * A variable that comes from a missing Secret is usually a password that only has to be the same everywhere. What a
 * missing file or ConfigMap should have in it cannot be guessed.
 */
export function supplyReferences(app: Adaptation): void {
  const created = new Set<Keyed>();
  const wanted = templatesIn(app).flatMap(([object, template]) =>
    referencesOf(template)
      .filter(({ optional }) => !optional)
      .map((reference) => ({ object, ...reference })),
  );
  for (const { object, kind, name, keys, path } of wanted) {
    const { namespace } = object.metadata;
    let found = app.find(kind, name, namespace);
    const isVariable = path.includes('secretKeyRef');
    if (!found && isVariable) {
      found = app.add<Keyed>({ apiVersion: 'v1', kind, metadata: { name, namespace }, data: {} }, madeUp);
      created.add(found);
    }
    if (found && created.has(found) && isVariable)
      for (const key of keys) Object.assign(found.data ?? {}, { [key]: btoa(`drill${digest(name, key)}`) });
  }
  for (const { object, kind, name, keys, path } of wanted) {
    const found = app.find(kind, name, object.metadata.namespace);
    const lacked = keys.find((key) => !Object.hasOwn({ ...found?.data, ...(found?.binaryData as object) }, key));
    if (!found || (created.has(found) && !path.includes('secretKeyRef')))
      app.blockers.add(`${pathOf(object)} needs ${kind} ${name}, which the manifests lack.`);
    else if (lacked) app.blockers.add(`${pathOf(object)} needs the key ${lacked}, which ${kind} ${name} lacks.`);
  }
  for (const [{ metadata }, { spec }] of templatesIn(app)) {
    const [{ namespace }, name = 'default'] = [metadata, spec.serviceAccountName ?? spec.serviceAccount];
    if (name !== 'default' && !app.find('ServiceAccount', name, namespace))
      app.add(
        { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } },
        'Created with no permissions, because the manifests lack it',
      );
  }
}
