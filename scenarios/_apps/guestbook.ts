import {
  type App,
  clusterIp,
  endpointSlice,
  quote,
  readManifests,
  type ScenarioParams,
  sampleProgram,
  visitCounter,
} from 'faultdrill';
import { useLoopbackProbe } from '../_shared/workloads.ts';
import { buildOf } from './build.ts';
import { editApp } from './variants.ts';

export const dataFolder = '/var/data/guestbook';
export const guestbookUser = ({ draw }: ScenarioParams): number => draw.number('uid', 1000, 1001, 1999);

const oldEntry = 'Lovely little site. Back next week!';

/** A page on the NodePort that counts its visits in a file on the node. */
export function guestbook(params: ScenarioParams): App {
  const name = 'guestbook';
  const { namespace, nodePort, images, draw } = params;
  const { build, port } = buildOf(params);
  const uid = guestbookUser(params);
  const book = sampleProgram.pageData(draw.number('visits', 41, 100, 9000), [oldEntry]);
  // Only the counter asks for the page itself, so that no other check adds to the visits.
  const route = { service: name, port: 80, app: name, path: sampleProgram.healthPath };
  const values = { namespace, nodePort, image: images.app, path: dataFolder, uid, build, port };
  const app: App = {
    team: name,
    needs: ['node', 'cluster'],
    target: { name, kind: 'Deployment', port, servicePort: 80 },
    goal: `\`curl ${params.url}\` shows the guestbook with its entries, and its "Visits:" count rises each time.`,
    manifests: readManifests(new URL('guestbook.yaml', import.meta.url), values),
    async prepare({ node }) {
      await node(
        `mkdir -p ${dataFolder}; cd ${dataFolder}; echo ${quote(book)} >guestbook.json; chmod -R go= .; chown -R ${uid}:${uid} .`,
      );
    },
    checks: [endpointSlice(route), clusterIp(route), visitCounter(name, oldEntry)],
  };
  return editApp(app, useLoopbackProbe);
}
