import { createReadStream, existsSync } from 'node:fs';
import { createServer } from 'node:http';

// Serves kind and kubectl for any version and platform.
createServer(({ url }, response) => {
  const [, name, checksum] = /\/(kind|kubectl)[^/.]*(\.sha256)?\w*$/.exec(url) ?? [];
  const file = `/srv/downloads/${name}${checksum ?? ''}`;
  if (existsSync(file)) createReadStream(file).pipe(response);
  else response.writeHead(404).end();
}).listen(8000, '127.0.0.1');

// A registry that always reports a rate limit. docker-registry has no setting for that.
createServer(({ url }, response) => {
  const errors = [{ code: 'TOOMANYREQUESTS', message: 'You have reached your pull rate limit.' }];
  response
    .writeHead(url === '/v2/' ? 200 : 429, { 'content-type': 'application/json' })
    .end(JSON.stringify({ errors }));
}).listen(5002, '127.0.0.1');
