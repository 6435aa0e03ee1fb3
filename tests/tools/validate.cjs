// Usage: node validate.cjs SCHEMA DOCUMENT. SCHEMA is a path inside an npm package.
const { readFileSync } = require("node:fs");
const { join } = require("node:path");

const [schema, document] = [join(process.env.NODE_PATH, process.argv[2]), process.argv[3]].map((path) =>
  JSON.parse(readFileSync(path, "utf8")),
);
const Ajv = require(schema.$schema.includes("draft-04") ? "ajv-draft-04" : "ajv");
const ajv = require("ajv-formats")(new Ajv({ strict: false, unicodeRegExp: false }));
if (!ajv.validate(schema, document)) {
  console.error(ajv.errorsText());
  process.exit(1);
}
