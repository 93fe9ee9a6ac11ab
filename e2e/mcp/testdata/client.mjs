// Drives the official TypeScript SDK's client for a test.
//
//   node client.mjs SDK_FOLDER http|stdio BDX_PROGRAM
//
// Each line of input is a call's parameters, or {} to list the tools, and is
// answered by a line of output. BDX_URL and BDX_TOKEN name the server.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [sdk, transport, bdx] = process.argv.slice(2);
const { BDX_URL, BDX_TOKEN } = process.env;
const require = createRequire(sdk + "/");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

const client = new Client({ name: "test", version: "1" });
/** @param {Error} error @returns {never} */
client.onerror = (error) => {
  console.error(error);
  process.exit(1);
};
await client.connect(
  transport === "stdio"
    ? new StdioClientTransport({ command: bdx, args: ["mcp"], env: { BDX_URL, BDX_TOKEN } })
    : new StreamableHTTPClientTransport(new URL("/api/mcp", BDX_URL), { requestInit: { headers: { Authorization: `Bearer ${BDX_TOKEN}` } } }),
);
for await (const line of createInterface({ input: process.stdin })) {
  /** @type {{name?: string, arguments?: object}} */
  const params = JSON.parse(line);
  console.log(JSON.stringify(await (params.name ? client.callTool(params) : client.listTools())));
}
client.onerror = undefined;
await client.close();
