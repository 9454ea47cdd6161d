// tsdown's own command warns on Node 20, which would be the first thing that a new player reads.
import { build } from 'tsdown';

await build({ logLevel: 'error' });
