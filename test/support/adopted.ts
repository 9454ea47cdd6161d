import { join } from 'node:path';
import { adapt } from '../../src/adopt/adapt/adapt.ts';
import { emptySettings } from '../../src/adopt/settings-file.ts';
import { readObjects } from '../../src/adopt/source.ts';
import { toYaml } from '../../src/api/yaml.ts';
import { readAdopted } from '../../src/catalogue/adopted/folder.ts';
import { placementsOf } from '../../src/catalogue/adopted/scenarios.ts';
import { writeTrials } from '../../src/catalogue/adopted/trials.ts';
import { root, scratch } from './cli.ts';

export const teamApp = (name) => join(root, 'test/fixtures/adopt', name);
export const wikiObjects = await readObjects([teamApp('wiki')]);

export const wikiSettings = emptySettings('wiki').replace(
  'checks: []',
  `checks:
  - service: public
    port: 8080
    body: Team wiki
  - service: content/pages
    port: 8000
    path: /health
    status: [200]
  - service: views
    port: 6379
    protocol: tcp
    send: "PING\\r\\n"`,
);

/** The folder that holds wiki/, as it would be if `adopt` had kept every fault that fits. */
export async function adoptedWiki(settings = wikiSettings) {
  const manifests = adapt(wikiObjects, 'wiki').objects.map(toYaml).join('---\n');
  const [parent, clean] = [settings, wikiSettings].map((text) =>
    scratch({ 'wiki/faultdrill.yaml': text, 'wiki/manifests.yaml': manifests }),
  );
  const trials = { inputs: '', archives: {}, results: [] };
  await writeTrials(join(clean, 'wiki'), trials);
  const results = placementsOf(readAdopted(join(clean, 'wiki'))).map(({ fault, path, namespace, target }) => ({
    fault: fault.id,
    target: path,
    failing: [`${namespace}/${target.service}:${target.servicePort}`],
  }));
  await writeTrials(join(parent, 'wiki'), { ...trials, results });
  return parent;
}
