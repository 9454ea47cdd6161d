import type { NodeShell } from './cluster.ts';

export const playerUser = 'player';
export const auditFolder = '/etc/kubernetes/audit';
export const auditPolicyFile = `${auditFolder}/policy.json`;
export const auditLogFolder = '/var/log/kubernetes';
export const auditLog = `${auditLogFolder}/audit.log`;

/** Logs only the player's requests. Writes are logged with their body, unless the body can contain a credential. */
export const auditPolicy = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  omitManagedFields: true,
  rules: [
    { level: 'None', nonResourceURLs: ['*'] },
    {
      level: 'Metadata',
      users: [playerUser],
      resources: [{ group: '', resources: ['secrets', 'serviceaccounts/token'] }, { group: 'authentication.k8s.io' }],
    },
    { level: 'Request', users: [playerUser], verbs: ['create', 'update', 'patch'] },
    { level: 'Metadata', users: [playerUser] },
    { level: 'None' },
  ],
};

export interface AuditEntry {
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

/** The player's API requests that were logged after byte `offset`. */
export async function auditSince(node: NodeShell, offset: number): Promise<AuditEntry[]> {
  const lines = (await node(`tail --bytes +${offset + 1} ${auditLog}`)).split('\n');
  return lines.flatMap((line) => {
    try {
      return [JSON.parse(line) as AuditEntry];
    } catch {
      // The first and last lines may be incomplete, because the API server was still writing them.
      return [];
    }
  });
}
