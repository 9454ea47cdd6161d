import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';

/** A user's file as text. It is UTF-8, unless its byte order mark says UTF-16, as Windows PowerShell writes it. */
export const decode = (bytes: Uint8Array): string => legacyHookDecode(bytes);
