import {
  type App,
  commandsFor,
  type DrillContext,
  type Fault,
  type KubeObject,
  lines,
  liveTemplate,
  type Manifests,
  onNamedNode,
  requires,
  type ScenarioParams,
} from 'faultdrill';
import { healthyManifests } from '../../_shared/requirements.ts';
import { psql } from './orders.ts';
import { createFolder, localVolume } from './volumes.ts';

export const requireDatabase = (app: App): void =>
  requires(app.target.name === 'postgres', "the bookshop's database as the target");

/** The database has no ready pod. */
export const databaseDown: Fault['symptoms'] = { endpoints: ['no endpoints'], 'node-port': ['HTTP 500'] };

/** Adds text to the end of one of the database's files before it is deployed. */
export function appendTo(manifests: Manifests, file: 'postgresql.conf' | 'schema.sql', text: string): void {
  const { data = {} } = manifests.get('ConfigMap', 'postgres-config');
  data[file] += `${text}\n`;
}

/** The answer of the running server to a query by its administrator. It is undefined while the server is down. */
export const askDatabase = (context: DrillContext, sql: string): Promise<string | undefined> =>
  context.sh(`${psql(context, sql)} --no-align --tuples-only`).then(
    (printed) => printed.trim(),
    () => undefined,
  );

/** Commands that stop the database, run these commands, and start it again. */
export const whileStopped = ({ kubectl }: ScenarioParams, ...commands: string[]): string =>
  lines(
    `${kubectl} scale statefulset/postgres --replicas 0`,
    `${kubectl} wait --for delete pod/postgres-0 --timeout 90s`,
    ...commands,
    `${kubectl} scale statefulset/postgres --replicas 1`,
  );

/** The database's claim, with these fields changed. */
export function claimWith(app: App, fields: object = {}): KubeObject {
  const claim = healthyManifests(app).get('PersistentVolumeClaim', 'postgres-data');
  return { ...claim, spec: { ...(claim.spec as object), ...fields } };
}

export async function isClaimBound(context: DrillContext): Promise<boolean> {
  const { volumes = [] } = (await liveTemplate(context, 'postgres'))?.spec ?? {};
  const name = volumes.find(({ persistentVolumeClaim }) => persistentVolumeClaim)?.persistentVolumeClaim?.claimName;
  const claim = name === undefined ? undefined : await context.kube.get('PersistentVolumeClaim', name);
  return (claim?.status as { phase?: string } | undefined)?.phase === 'Bound';
}

/** Commands that give the database a new volume on this node, with nothing in it. */
export function useEmptyVolume(app: App, params: ScenarioParams, node: string): string {
  const { kubectl, apply, patchPod } = commandsFor(params, app);
  const claim = { ...claimWith(app, { volumeName: 'disk-2' }), metadata: { name: 'postgres-new' } };
  return lines(
    onNamedNode(node, createFolder('disk-2')),
    apply(localVolume('disk-2', node), claim),
    patchPod({ volumes: [{ name: 'data', persistentVolumeClaim: { claimName: 'postgres-new' } }] }),
    `${kubectl} delete pod postgres-0 --ignore-not-found`,
  );
}
