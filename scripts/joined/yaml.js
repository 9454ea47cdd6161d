// This library is CommonJS, so each name that the source uses must be listed.
export {
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  parse,
  parseAllDocuments,
  parseDocument,
  Scalar,
  stringify,
  visit,
} from 'yaml';
