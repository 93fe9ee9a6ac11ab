// A small agent for the Agent Client Protocol: JSON-RPC, one message a line.
// Whatever it is asked, it answers with the TODO comments of its working folder.
import { spawnSync } from "node:child_process";
import { createInterface } from "node:readline";

/** @param {object} message @returns {void} */
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

/** @type {Record<string, (params: {sessionId?: string}) => object>} */
const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }),
  "session/new": () => ({ sessionId: "todos" }),
  "session/load": () => ({}),
  "session/prompt": ({ sessionId }) => {
    const found = spawnSync("git", ["grep", "-n", "TODO"], { encoding: "utf8" }).stdout;
    const content = { type: "text", text: found || "There is nothing to do." };
    send({ method: "session/update", params: { sessionId, update: { sessionUpdate: "agent_message_chunk", content } } });
    return { stopReason: "end_turn" };
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) continue; // a notification
  send(method in methods ? { id, result: methods[method](params) } : { id, error: { code: -32601, message: "Method not found" } });
}
