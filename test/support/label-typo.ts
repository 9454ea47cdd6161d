import { expect } from 'vitest';
import { must, verdict } from './cluster.ts';

/** Fixes label-typo with seed 0. */
export const fix = () => must('kubectl -- set selector service catalog app=catalog');

export async function resetsToAWorkingDrill() {
  await must('reset');
  expect(await verdict()).toBe('broken');
  await fix();
  expect(await verdict()).toBe('solved');
}
