// tsdown's own command prints a warning on Node 20, which would be the first thing that a new player reads.
import './generate.js';
import { build } from 'tsdown';

await build({ logLevel: 'error' });

const built = new URL('../dist/src/catalogue/build.js', import.meta.url);
await (await import(built.href)).writeCatalogue().catch((/** @type {Error} */ error) => {
  console.error(error.message);
  process.exit(1);
});
