import { readFileSync } from 'node:fs';
import { env } from './listen.ts';

/** The headers that a caller sends and a service expects. The token file is read each time, so it can be rotated. */
export function credentials(): Record<string, string> {
  return {
    ...(env.PASSWORD && { authorization: `Basic ${btoa(`app:${env.PASSWORD}`)}` }),
    ...(env.TOKEN_FILE && { 'x-token': readFileSync(env.TOKEN_FILE, 'utf8').trim() }),
  };
}
