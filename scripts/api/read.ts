// Reads the public API from the source, with the TypeScript compiler.
import { relative } from 'node:path';
import ts from 'typescript';

export interface Member {
  /** As it would be declared, such as `hop: Hop`. */
  signature: string;
  doc: string;
  /** Set for the fields of an interface. */
  required?: boolean;
}

export interface Export extends Member {
  name: string;
  /** The file that declares it. */
  file: string;
  members: Member[];
}

export function readApi(): Export[] {
  const { config } = ts.readConfigFile('tsconfig.json', ts.sys.readFile);
  const program = ts.createProgram(['src/index.ts'], ts.parseJsonConfigFileContent(config, ts.sys, '.').options);
  const checker = program.getTypeChecker();
  const printer = ts.createPrinter({ removeComments: true });
  const format =
    ts.TypeFormatFlags.NoTruncation |
    ts.TypeFormatFlags.UseAliasDefinedOutsideCurrentScope |
    ts.TypeFormatFlags.UseSingleQuotesForStringLiteralType;

  const resolved = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const textOf = (node: ts.Node) =>
    printer
      .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
      .replace(/\s+/g, ' ')
      .replace(/^export |;$/g, '')
      .replaceAll('; }', ' }');

  function described(symbol: ts.Symbol, signature: string): Member {
    const doc = ts.displayPartsToString(symbol.getDocumentationComment(checker)).replace(/\s+/g, ' ');
    return { signature, doc };
  }

  /** Types are printed as the source spells them, because the compiler would write out every alias. */
  const typeText = (node: ts.TypeNode | undefined, inferred: () => ts.Type) =>
    node ? textOf(node) : checker.typeToString(inferred(), undefined, format);

  function parameterText(parameter: ts.ParameterDeclaration): string {
    const { name, dotDotDotToken, questionToken, initializer } = parameter;
    const type = typeText(parameter.type, () => checker.getTypeAtLocation(parameter));
    // A parameter that is destructured is named after the last word of its type, as in `context: DrillContext`.
    const shown = ts.isIdentifier(name) ? name.text : (/[A-Z][a-z]+$/.exec(type)?.[0].toLowerCase() ?? 'input');
    return `${dotDotDotToken ? '...' : ''}${shown}${questionToken || initializer ? '?' : ''}: ${type}`;
  }

  function valueSignature(name: string, symbol: ts.Symbol): string {
    const type = checker.getNonNullableType(checker.getTypeOfSymbol(symbol));
    const [call] = type.getCallSignatures();
    if (!call) return `${name}: ${checker.typeToString(type, undefined, format)}`;
    const { typeParameters, parameters, type: result } = call.getDeclaration();
    const generic = typeParameters ? `<${typeParameters.map(textOf).join(', ')}>` : '';
    return `${name}${generic}(${parameters.map(parameterText).join(', ')}): ${typeText(result, () => call.getReturnType())}`;
  }

  /** The fields of an interface that is derived from a schema. */
  function derivedFieldsOf(symbol: ts.Symbol): Member[] {
    const fields = checker.getDeclaredTypeOfSymbol(symbol).getProperties();
    const positionOf = ({ declarations }: ts.Symbol) => declarations?.[0]?.pos ?? 0;
    return fields
      .toSorted((a, b) => positionOf(a) - positionOf(b))
      .map((field) => {
        const required = !(field.flags & ts.SymbolFlags.Optional);
        const signature = valueSignature(`${field.name}${required ? '' : '?'}`, field).replaceAll(
          / \| undefined(?=;)|;(?= \})/g,
          '',
        );
        return { ...described(field, signature), required };
      });
  }

  function fieldsOf(symbol: ts.Symbol): Member[] {
    const own = (symbol.declarations ?? []).filter(ts.isInterfaceDeclaration).flatMap(({ members }) => [...members]);
    return own.flatMap((member) => {
      const field = member.name && checker.getSymbolAtLocation(member.name);
      return field ? { ...described(field, textOf(member)), required: !member.questionToken } : [];
    });
  }

  function classMembersOf(symbol: ts.Symbol, { members }: ts.ClassDeclaration): Member[] {
    const [made] = members.some(ts.isConstructorDeclaration)
      ? checker.getTypeOfSymbol(symbol).getConstructSignatures()
      : [];
    const fields = members.flatMap(
      ({ name }) => (name && ts.isIdentifier(name) && checker.getSymbolAtLocation(name)) || [],
    );
    return [
      ...(made
        ? [
            {
              signature: `new ${symbol.name}${checker.signatureToString(made, undefined, format).replace(/: \w+$/, '')}`,
              doc: '',
            },
          ]
        : []),
      ...fields.map((field) => described(field, valueSignature(field.name, field))),
    ];
  }

  function exportsOf(module: ts.Symbol, prefix = ''): Export[] {
    return checker.getExportsOfModule(module).flatMap((exported) => {
      const [symbol, name] = [resolved(exported), prefix + exported.name];
      const [declaration] = symbol.declarations ?? [];
      if (!declaration) throw new Error(`${name} has no declaration.`);
      const file = relative('.', declaration.getSourceFile().fileName);
      const entry = (signature: string, members: Member[] = []) => ({
        ...described(symbol, signature),
        name,
        file,
        members,
      });
      const heritage = (node: ts.InterfaceDeclaration | ts.ClassDeclaration) =>
        node.heritageClauses?.map((clause) => ` ${textOf(clause).trim()}`).join('') ?? '';

      // The built-in faults come from the scenarios' folders, so they are not listed. A test checks that no released one is lost.
      if (ts.isSourceFile(declaration))
        return name === 'faults'
          ? { ...entry('faults: Record<string, FaultMaker>'), doc: faultsDoc }
          : exportsOf(symbol, `${name}.`);
      if (ts.isInterfaceDeclaration(declaration) && heritage(declaration).includes('z.infer'))
        return entry(`interface ${name}`, derivedFieldsOf(symbol));
      if (ts.isInterfaceDeclaration(declaration))
        return entry(`interface ${name}${heritage(declaration)}`, fieldsOf(symbol));
      if (ts.isClassDeclaration(declaration))
        return entry(`class ${name}${heritage(declaration)}`, classMembersOf(symbol, declaration));
      if (!ts.isTypeAliasDeclaration(declaration)) return entry(valueSignature(name, symbol));
      const derived = () =>
        checker.typeToString(
          checker.getDeclaredTypeOfSymbol(symbol),
          undefined,
          format | ts.TypeFormatFlags.InTypeAlias,
        );
      return entry(textOf(declaration).replace(/z\.infer<.*/, derived));
    });
  }

  const entryPoint = program.getSourceFile('src/index.ts');
  const module = entryPoint && checker.getSymbolAtLocation(entryPoint);
  if (!module) throw new Error("Run this in the project's folder.");
  return exportsOf(module);
}

const faultsDoc =
  'The fault of each built-in scenario that has just one, named after its id in camel case, such as `faults.labelTypo`.';
