// This library is CommonJS, so each name that the source uses must be listed.
export {
  isAlias,
  isCollection,
  isMap,
  isNode,
  isPair,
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
