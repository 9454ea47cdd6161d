// The public API: what a scenario in a user's own folder imports from "faultdrill".
export { guestbook } from '../scenarios/apps/guestbook.ts';
export * as parts from '../scenarios/apps/parts.ts';
export { payments } from '../scenarios/apps/payments.ts';
export { shop } from '../scenarios/apps/shop.ts';
export * as faults from '../scenarios/faults/index.ts';
export * from '../verifiers/index.ts';
export * from './kit/index.ts';
