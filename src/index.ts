// The public API: what a scenario in a user's own folder imports from "faultdrill".
export { guestbook } from '../scenarios/_apps/guestbook.ts';
export * as parts from '../scenarios/_apps/parts.ts';
export { payments } from '../scenarios/_apps/payments.ts';
export { shop } from '../scenarios/_apps/shop.ts';
export * from '../verifiers/index.ts';
export * from './api/index.ts';
export * as faults from './catalogue/faults.ts';
