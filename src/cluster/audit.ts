import { randomUUID } from 'node:crypto';
import { tolerate } from '../kube/objects.ts';
import { quote } from '../util/quote.ts';
import type { Cluster, NodeShell } from './cluster.ts';

export const playerUser = 'player';
export const ownUser = 'faultdrill';
export const auditFolder = '/etc/kubernetes/audit';
export const auditPolicyFile = `${auditFolder}/policy.json`;
export const auditLogFolder = '/var/log/kubernetes';
export const auditLog = `${auditLogFolder}/audit.log`;

/** kubectl on the node uses one of kubeadm's identities. */
const users = [playerUser, 'kubernetes-admin', 'kubernetes-super-admin'];

/** No namespace has this name. faultdrill asks for it to leave a mark in the log. */
const markName = 'faultdrill-mark';

/**
 * Logs only the player's requests. Writes are logged with their body, and reads with their answer, unless that can
 * contain a credential. Only the answer shows whether a read returned whole objects or a table.
 */
export const auditPolicy = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  omitManagedFields: true,
  rules: [
    { level: 'None', nonResourceURLs: ['*'] },
    {
      level: 'Metadata',
      users,
      resources: [{ group: '', resources: ['secrets', 'serviceaccounts/token'] }, { group: 'authentication.k8s.io' }],
    },
    { level: 'Request', users, verbs: ['create', 'update', 'patch'] },
    { level: 'RequestResponse', users, verbs: ['get', 'list'] },
    { level: 'Metadata', users },
    {
      level: 'Metadata',
      users: [ownUser],
      verbs: ['get'],
      resources: [{ group: '', resources: ['namespaces'], resourceNames: [markName] }],
    },
    { level: 'None' },
  ],
};

export interface AuditEntry {
  user?: { username?: string };
  /** What a read returned. It is not known for a Secret. */
  returned?: 'table' | 'objects';
  auditID: string;
  verb: string;
  requestURI: string;
  requestReceivedTimestamp: string;
  objectRef?: { apiGroup?: string; resource?: string; namespace?: string; name?: string; subresource?: string };
  responseStatus?: { code?: number };
  requestObject?: unknown;
}

/** Answers are large, so the node replaces each with `returned`. */
const withoutAnswers = `
  s/"responseObject":\\{"kind":"Table",.*,("requestReceivedTimestamp")/"returned":"table",\\1/
  s/"responseObject":\\{.*,("requestReceivedTimestamp")/"returned":"objects",\\1/`;

const printSince = (offset: number): string =>
  `tail --bytes +${offset + 1} ${auditLog} | sed -E ${quote(withoutAnswers)}`;

const isMark = ({ user }: AuditEntry): boolean => user?.username === ownUser;

/** The player's API requests that were logged after byte `offset`. */
export async function auditSince(node: NodeShell, offset: number): Promise<AuditEntry[]> {
  return parseEntries(await node(printSince(offset))).filter((entry) => !isMark(entry));
}

/** An entry of our own in the log, and the byte at which it begins. */
export interface AuditMark {
  id: string;
  offset: number;
}

/**
 * Leaves a new mark in the log, and returns the player's requests since the `last` one. They are undefined if either
 * mark is missing, because someone has then cut the log short, replaced it or switched it off.
 */
export async function markAudit(
  { api, node }: Pick<Cluster, 'api' | 'node'>,
  last?: AuditMark,
): Promise<{ mark: AuditMark; entries?: AuditEntry[] }> {
  const [id, from] = [randomUUID(), last?.offset ?? 0];
  await api(`/api/v1/namespaces/${markName}?mark=${id}`).catch(tolerate(404));
  const find = `tail --bytes +${from + 1} ${auditLog} | grep --text --byte-offset ${id} | cut -d: -f1`;
  const printed = await node(`echo "at $(${find})"; ${last ? printSince(from) : ''}`);
  const mark = { id, offset: from + Number(/^at (\d*)/.exec(printed)?.[1]) };
  const all = parseEntries(printed);
  const isWhole = [last?.id, id].every((wanted) => all.some(({ requestURI }) => requestURI.endsWith(`=${wanted}`)));
  return { mark, entries: isWhole ? all.filter((entry) => !isMark(entry)) : undefined };
}

function parseEntries(text: string): AuditEntry[] {
  return text.split('\n').flatMap((line) => {
    try {
      const entry = JSON.parse(line) as AuditEntry;
      return typeof entry.requestURI === 'string' ? [entry] : [];
    } catch {
      // The first and last lines may be incomplete, because the API server was still writing them.
      return [];
    }
  });
}
