// Prettier's settings for SQL.  Its plugin parses and formats the bodies of
// functions; we add that of a DO block, which is the whole of the SQL edition.
import { doc } from "prettier";
import * as sql from "prettier-plugin-sql-cst";

const { hardline } = doc.builders;
const printer = sql.printers["sql-cst"];

// The plugin's PL/pgSQL lacks these statements, so they pass through it as comments.
const unknownStatement = /(?<=^ *)(?:LOCK|GET (?:STACKED )?DIAGNOSTICS|SET CONSTRAINTS) .*;$/;
const commentOrString = /--.*|'[^']*'|(\$\w*\$)[^]*?\1/;
const mask = "--unparsed:";

function preprocess(text) {
  const either = new RegExp(`${commentOrString.source}|(${unknownStatement.source})`, "gm");
  return text.replace(either, (match, tag, statement) => (statement ? mask + statement : match));
}

function printComment(path, options) {
  const { text } = path.node;
  return text.startsWith(mask) ? text.slice(mask.length) : printer.printComment(path, options);
}

function embed(path, options) {
  if (path.parent?.type !== "do_stmt" || path.node.type !== "string_literal") {
    return printer.embed(path, options);
  }
  const [quote] = path.node.text.match(/^\$\w*\$/);
  return async (textToDoc) => {
    const body = await textToDoc(path.node.value, { ...options, parser: "plpgsql" });
    return [quote, hardline, body, hardline, quote];
  };
}

export default {
  plugins: [
    {
      ...sql,
      parsers: { ...sql.parsers, plpgsql: { ...sql.parsers.plpgsql, preprocess } },
      printers: { "sql-cst": { ...printer, embed, printComment } },
    },
  ],
  parser: "postgresql",
  printWidth: 110,
  tabWidth: 4,
  sqlCanonicalSyntax: false,
  sqlExperimentalPlpgsql: true,
  sqlLiteralCase: "preserve",
  sqlParamTypes: ["$nr"],
  sqlTypeCase: "preserve",
};
