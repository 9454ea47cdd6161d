import { type KubeObject, volumesFolder } from 'faultdrill';

/** The class of the volumes that are folders on a node. Nothing provisions them. */
export const localDiskClass: KubeObject = {
  apiVersion: 'storage.k8s.io/v1',
  kind: 'StorageClass',
  metadata: { name: 'local-disk', labels: { team: 'platform' } },
  provisioner: 'kubernetes.io/no-provisioner',
};

export const folderOf = (volume: string): string => `${volumesFolder}/${volume}`;

export function localVolume(name: string, node: string, storage = '1Gi'): KubeObject {
  const matchExpressions = [{ key: 'kubernetes.io/hostname', operator: 'In', values: [node] }];
  return {
    apiVersion: 'v1',
    kind: 'PersistentVolume',
    metadata: { name, labels: { team: 'platform' } },
    spec: {
      storageClassName: localDiskClass.metadata.name,
      capacity: { storage },
      accessModes: ['ReadWriteOnce'],
      persistentVolumeReclaimPolicy: 'Retain',
      local: { path: folderOf(name) },
      nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions }] } },
    },
  };
}

/** A script for the node that creates a volume's folder. PostgreSQL and Redis run as this user. */
export const createFolder = (volume: string, user = 999): string =>
  `install -d -o ${user} -g ${user} ${folderOf(volume)}`;
