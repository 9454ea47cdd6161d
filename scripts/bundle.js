// The tsdown command prints a warning on Node 20, and a new player would read that first. Its API does not.
import { build } from 'tsdown';

await build({ logLevel: 'error' });
