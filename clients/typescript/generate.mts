// Writes src/protocol.ts from the protocol's JSON Schema. With --check, fails if it is stale.
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { format, resolveConfig } from "prettier";

interface Schema {
  $ref?: string;
  anyOf?: Schema[];
  enum?: unknown[];
  type?: string;
  description?: string;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
}

interface Protocol {
  methods: Record<string, { to: "server" | "client"; params: Schema; result: Schema }>;
  $defs: Record<string, Schema>;
}

function typeOf(schema: Schema): string {
  if (schema.$ref) return schema.$ref.replace("#/$defs/", "");
  if (schema.anyOf) return schema.anyOf.map(typeOf).join(" | ");
  if (schema.enum) return schema.enum.map((value) => JSON.stringify(value)).join(" | ");
  switch (schema.type) {
    case undefined:
      return "unknown";
    case "integer":
      return "number";
    case "array":
      return `(${typeOf(schema.items ?? {})})[]`;
    case "object": {
      const values = schema.additionalProperties;
      return `Record<string, ${typeOf(typeof values === "object" ? values : {})}>`;
    }
    default:
      return schema.type;
  }
}

function declaration([name, schema]: [string, Schema]): string {
  const comment = schema.description ? `/** ${schema.description} */\n` : "";
  const fields = Object.entries(schema.properties ?? {}).map(
    ([field, value]) => `${field}${schema.required?.includes(field) ? "" : "?"}: ${typeOf(value)};`,
  );
  return fields.length
    ? `${comment}export interface ${name} {\n${fields.join("\n")}\n}`
    : `${comment}export type ${name} = Record<string, never>;`;
}

function methodTable(name: string, side: string, { methods }: Protocol): string {
  const rows = Object.entries(methods)
    .filter(([, { to }]) => to === side)
    .map(([key, m]) => `"${key}": { params: ${typeOf(m.params)}; result: ${typeOf(m.result)} };`);
  return `/** The methods that the ${side} receives. */\nexport interface ${name} {\n${rows.join("\n")}\n}`;
}

const target = fileURLToPath(new URL("src/protocol.ts", import.meta.url));
const schemaFile = new URL("../../docs/protocol.schema.json", import.meta.url);
const protocol = JSON.parse(readFileSync(schemaFile, "utf8")) as Protocol;
const parts = [
  "// Generated from docs/protocol.schema.json by `npm run generate`. Do not edit.",
  methodTable("ServerMethods", "server", protocol),
  methodTable("ClientMethods", "client", protocol),
  ...Object.entries(protocol.$defs).map(declaration),
];
const source = await format(parts.join("\n\n"), {
  ...(await resolveConfig(target)),
  filepath: target,
});

if (!process.argv.includes("--check")) {
  writeFileSync(target, source);
} else if (readFileSync(target, "utf8") !== source) {
  console.error(`${target} is stale: run \`npm run generate\``);
  process.exitCode = 1;
}
