import type { NodeShell } from './cluster.ts';

export const player = 'player';
export const auditFolder = '/etc/kubernetes/audit';
export const auditPolicyFile = `${auditFolder}/policy.json`;
export const auditLogFolder = '/var/log/kubernetes';
export const auditLog = `${auditLogFolder}/audit.log`;

/** Only the player is logged. Bodies are kept for changes, except where they can hold a credential. */
export const auditPolicy = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  omitManagedFields: true,
  rules: [
    { level: 'None', nonResourceURLs: ['*'] },
    {
      level: 'Metadata',
      users: [player],
      resources: [{ group: '', resources: ['secrets', 'serviceaccounts/token'] }, { group: 'authentication.k8s.io' }],
    },
    { level: 'Request', users: [player], verbs: ['create', 'update', 'patch'] },
    { level: 'Metadata', users: [player] },
    { level: 'None' },
  ],
};

export interface AuditEntry {
  auditID: string;
  verb: string;
  requestURI: string;
  requestReceivedTimestamp: string;
  objectRef?: { resource?: string; namespace?: string; name?: string; subresource?: string };
  responseStatus?: { code?: number };
  requestObject?: unknown;
}

export async function auditLength(node: NodeShell): Promise<number> {
  return Number(await node(`stat --format %s ${auditLog}`));
}

/** What the player asked of the API server after the log was `offset` bytes long. */
export async function auditSince(node: NodeShell, offset: number): Promise<AuditEntry[]> {
  const lines = (await node(`tail --bytes +${offset + 1} ${auditLog}`)).split('\n');
  return lines.flatMap((line) => {
    try {
      return [JSON.parse(line) as AuditEntry];
    } catch {
      // The first and last lines may be parts of entries that were being written.
      return [];
    }
  });
}
