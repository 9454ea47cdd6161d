import type { RuleName } from '../finding.ts';
import type { Field } from '../model/field.ts';
import type { Manifest } from '../model/manifest.ts';

/** What a reference can ask of the object that it names. parts.ts says how each is found. */
export type PartName =
  | 'key'
  | 'port'
  | 'addressPort'
  | 'routePort'
  | 'volume'
  | 'listener'
  | 'listenerPort'
  | 'route'
  | 'ownSubset'
  | 'subset';

/** A row of the table: one place where objects of some kinds name another object. Paths are those of `Field.all`. */
export interface Link {
  from: string[];
  at: string;
  /** The kind that is named, unless the reference has a `kind` of its own. Without it, the object names itself. */
  to?: string;
  /** Where the name is, below `at`. The default is "name". */
  name?: string;
  /** What the named object must have, and where each is written below `at`. */
  parts?: Partial<Record<PartName, string>>;
  /** Reads a reference that is not a plain name. `base` is where `at` begins. */
  read?(field: Field, from: Manifest, base: Field): Referent[];
  unless?(field: Field): boolean;
  /** The reason why the named object will not accept the reference, with the fix. */
  refusal?(reference: Reference, target: Manifest): string | undefined;
  /** The named Service must select the pods of the object that names it. */
  selectsOwnPods?: boolean;
  /** It gives rights to the object, and does not use it. */
  grants?: boolean;
  rule?: RuleName;
}

/** A row of the table for a reference by label. */
export interface SelectorLink {
  from: string[];
  at: string;
  /** Where the selector is below `at`, if it has a `namespaceSelector` beside it. */
  selector?: string;
  to: string;
  /** Where the names of ports are below `at`, which what is selected must have. */
  ports?: string;
  /** A peer of a NetworkPolicy is usually another app. */
  isPeer?: boolean;
}

export interface Part {
  name: PartName;
  value: string | number;
  at: Field;
  /** The value is not written but implied, as port 80 is by "http://". */
  isImplied?: boolean;
}

export interface Referent {
  kind?: string;
  name?: string;
  /** The default is the namespace of the object that has the reference. */
  namespace?: string;
  parts?: Part[];
  at?: Field;
  /** The name is a host in free text, which may as well be outside the cluster. */
  isAddress?: boolean;
  /** A missing object is no finding of this reference. */
  onlyIfPresent?: boolean;
}

export interface Reference extends Referent {
  link: Link;
  from: Manifest;
  at: Field;
  kind: string;
  name: string;
  parts: Part[];
  isOptional: boolean;
}
