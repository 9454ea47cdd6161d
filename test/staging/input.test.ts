import { expect, test } from 'vitest';
import { looksLikeProduction } from '../../src/staging/blindspot/experiment.ts';
import { parseOrigin, parseTarget } from '../../src/staging/targets.ts';

test('a name counts as production only if it has a whole word such as prod', () => {
  const production = ['prod', 'eu-PROD-1', 'gke_shop_prd', 'myProduction', 'live'];
  const others = ['nonprod', 'pre-prod', 'products', 'delivery', 'staging'];
  expect([...production, ...others].filter(looksLikeProduction)).toEqual(production);
});

test('targets and origins are parsed in the forms that people type', () => {
  expect(parseTarget(' Shop/Catalog:http ')).toEqual({ namespace: 'shop', name: 'catalog', port: 'http' });
  expect(parseTarget('shop/')).toEqual({ namespace: 'shop' });
  expect(parseOrigin('web/app=a, tier=b')).toEqual({ namespace: 'web', labels: { app: 'a', tier: 'b' } });
  expect(parseOrigin('app.kubernetes.io/name=a')).toEqual({ labels: { 'app.kubernetes.io/name': 'a' } });
  expect(() => parseOrigin('web/app')).toThrow('--from');
});
