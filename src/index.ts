// What users import from "faultdrill". api-report.txt lists every name, and a test compares the two.
/** The built-in faults, each a `FaultMaker`, named after its id in camel case. */
export * as faults from '../generated/faults.ts';
export { type BookshopOptions, type BookshopPart, bookshop } from '../scenarios/_apps/bookshop/app.ts';
export { guestbook } from '../scenarios/_apps/guestbook.ts';
/** Manifests for the pieces that the built-in apps are made of. */
export * as parts from '../scenarios/_apps/parts.ts';
export { payments } from '../scenarios/_apps/payments.ts';
export { type ShopOptions, shop } from '../scenarios/_apps/shop.ts';
export { background } from '../scenarios/_shared/background.ts';
export * from './api/index.ts';
export { type RecordedBreak, recordedBreak } from './catalogue/duel/recorded.ts';
