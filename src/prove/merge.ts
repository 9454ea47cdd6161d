// Puts the results of a proof's shards together.

import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { messageOf, UsageProblem } from '../util/problem.ts';
import { refuseNewer } from '../util/stored.ts';
import { someOf } from '../util/text.ts';
import { userText } from '../util/user-file.ts';
import { ways } from './by-hand/ways.ts';
import { type Basis, type Outcome, type Proof, proofOf } from './outcome.ts';

const trial = z.looseObject({
  ...{ scenario: z.string(), seed: z.number(), faults: z.string().array(), kind: z.string(), title: z.string() },
  ...{ ways: z.enum(ways).array(), ok: z.boolean(), seconds: z.number() },
  ...{ problem: z.string().optional(), untried: z.string().optional(), failedBefore: z.string().optional() },
});
const result = z.object({
  ...{ format: z.number(), code: z.string(), chosen: z.string(), seed: z.number(), kubernetes: z.string().optional() },
  shard: z.object({ index: z.int().positive(), count: z.int().positive().max(1000) }).default({ index: 1, count: 1 }),
  refused: z.number(),
  trials: trial.array(),
});

function readShard(file: string) {
  try {
    return { file, ...result.parse(JSON.parse(userText(readFileSync(file)))) };
  } catch (error) {
    const why = error instanceof z.ZodError ? 'it has other fields' : messageOf(error);
    throw new UsageProblem(`${file} is no result of a proof: ${why}`, 'Give what `prove --shard N/M --json` printed.');
  }
}

const mustAgree = {
  code: 'other code',
  seed: 'another seed',
  kubernetes: 'another version of Kubernetes',
  chosen: 'other scenarios or another share',
  refused: 'other scenarios',
} satisfies Record<keyof Basis, string>;

/** It throws unless the files are all the shards of one proof, each once. */
export function mergeShards(files: string[]): Proof {
  const shards = files.map(readShard).sort((a, b) => a.shard.index - b.shard.index);
  const [first] = shards;
  if (!first)
    throw new UsageProblem('--merge needs files.', 'Give what `prove --shard N/M --json` printed for each shard.');
  const { count } = first.shard;
  for (const [place, each] of shards.entries()) {
    refuseNewer(each.file, each.format, 1);
    const [, other = each.shard.count !== count && 'another number of shards'] =
      Object.entries(mustAgree).find(([key]) => each[key as keyof Basis] !== first[key as keyof Basis]) ?? [];
    if (other)
      throw new UsageProblem(
        `${each.file} was proved with ${other} than ${first.file}.`,
        'Merge the shards of one proof.',
      );
    const before = shards[place - 1];
    if (before?.shard.index === each.shard.index)
      throw new UsageProblem(`${before.file} and ${each.file} are both shard ${each.shard.index}.`, 'Leave one out.');
  }
  const missing = Array.from({ length: count }, (_each, index) => `${index + 1}/${count}`).filter(
    (_name, index) => !shards.some(({ shard }) => shard.index === index + 1),
  );
  if (missing.length > 0)
    throw new UsageProblem(`These shards are missing: ${someOf(missing, 10)}.`, 'Prove them, and add their files.');
  const { code, chosen, seed, kubernetes, refused } = first;
  const trials = shards.flatMap((each) => each.trials as Outcome[]);
  return proofOf({ code, chosen, seed, kubernetes, refused }, trials);
}
