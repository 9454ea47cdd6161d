import { quote } from '../util/quote.ts';
import type { NodeShell } from './cluster.ts';

export const playerUser = 'player';
export const auditFolder = '/etc/kubernetes/audit';
export const auditPolicyFile = `${auditFolder}/policy.json`;
export const auditLogFolder = '/var/log/kubernetes';
export const auditLog = `${auditLogFolder}/audit.log`;

/** kubectl on the node uses one of kubeadm's identities. */
const users = [playerUser, 'kubernetes-admin', 'kubernetes-super-admin'];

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
    { level: 'None' },
  ],
};

export interface AuditEntry {
  user?: { username?: string };
  /** The arguments of a `kubectl get` that printed only a part of what it read. */
  printed?: string;
  /** What a read returned. Logs of the first release do not say, and it is not known for a Secret. */
  returned?: 'table' | 'objects';
  auditID: string;
  verb: string;
  requestURI: string;
  requestReceivedTimestamp: string;
  objectRef?: { apiGroup?: string; resource?: string; namespace?: string; name?: string; subresource?: string };
  responseStatus?: { code?: number };
  requestObject?: unknown;
}

export async function auditLength(node: NodeShell): Promise<number> {
  return Number(await node(`stat --format %s ${auditLog}`));
}

/** Answers are large, so the node replaces each with `returned`. */
const withoutAnswers = `
  s/"responseObject":\\{"kind":"Table",.*,("requestReceivedTimestamp")/"returned":"table",\\1/
  s/"responseObject":\\{.*,("requestReceivedTimestamp")/"returned":"objects",\\1/`;

/** The player's API requests that were logged after byte `offset`. */
export async function auditSince(node: NodeShell, offset: number): Promise<AuditEntry[]> {
  const lines = (await node(`tail --bytes +${offset + 1} ${auditLog} | sed -E ${quote(withoutAnswers)}`)).split('\n');
  return lines.flatMap((line) => {
    try {
      return [JSON.parse(line) as AuditEntry];
    } catch {
      // The first and last lines may be incomplete, because the API server was still writing them.
      return [];
    }
  });
}
