import type { CheckOptions } from '../../../staging/check/options.ts';
import { readConfig } from '../../../staging/check/settings.ts';
import { parseOrigin } from '../../../staging/targets.ts';
import type { Options } from '../../context.ts';

export function checkOptionsOf(options: Options): CheckOptions {
  const { path, expectStatus, timeout, allowUnknown, selector, exclude, wait, from, config } = options;
  return {
    ...{ path, expectStatus, timeout, allowUnknown, selector, exclude },
    wait: wait === true ? 120 : wait,
    from: from === undefined ? undefined : parseOrigin(from),
    config: config === undefined ? undefined : readConfig(config),
  };
}
