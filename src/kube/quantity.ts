const prefixes = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'];

/** The number that a quantity such as `128Mi`, `500m` or `1e3` stands for. It is NaN for any other text. */
export function amountOf(quantity: string | number): number {
  const [, number, prefix = '', binary] = /^(.*[\d.])([numkKMGTPE]?)(i?)$/.exec(String(quantity)) ?? [];
  return Number(number) * (binary ? 1024 : 1000) ** (prefixes.indexOf(prefix.replace('K', 'k')) - 3);
}
