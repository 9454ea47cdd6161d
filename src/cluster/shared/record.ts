import { join } from 'node:path';
import type { Setting } from '../../kit/scenario.ts';
import type { Slot } from '../home.ts';
import { readRecord, writeRecord } from '../stored.ts';

/** What a person or an event has on a cluster that is not ours. */
export interface Lease {
  kubeconfig: string;
  context: string;
  server: string;
  /** The API server's version. Records of the first release have none. */
  kubernetes?: string;
  /** In the name and the label of every namespace that is made, so that no other is ever touched. */
  owner: string;
  images: Setting['images'] & { terminal: string };
}

/** One drill's part of a lease. */
export interface Tenancy extends Lease {
  namespace: string;
  /** Where the player's shell is on this machine: the kubectl that it uses. */
  kubectl?: string;
}

export const ownerLabel = 'faultdrill/owner';

/** The namespace for what players must not reach: the probe, the terminals and their own accounts. */
export const backstageOf = ({ owner }: Lease): string => `faultdrill-${owner}`;

export const tenancyFile = (slot: Slot): string => join(slot.folder, 'tenancy.json');

export const readTenancy = (slot: Slot): Tenancy | undefined => readRecord(tenancyFile(slot));

/** Written before anything is made, so that `down` finds even half of it. */
export const writeTenancy = (slot: Slot, tenancy: Tenancy): Promise<void> => writeRecord(tenancyFile(slot), tenancy);
