// node perfetto.js FOLDER: runs the trace processor of the Perfetto UI in FOLDER, which expects to
// be a browser's worker. Its requests come from standard input, and its replies go to the output.
"use strict";
const fs = require("fs");

process.chdir(process.argv[2]);
Object.assign(globalThis, {
  self: {location: {href: ""}},
  importScripts() {},
  XMLHttpRequest: class {
    open(method, path) { this.response = fs.readFileSync(path); }
    send() {}
  },
});
require("vm").runInThisContext(fs.readFileSync("engine_bundle.js", "utf8"));

// The engine does not say when it is ready, but by then nothing else is left to run.
process.once("beforeExit", () => {
  const port = {postMessage: (reply) => process.stdout.write(reply)};
  globalThis.self.onmessage({data: port});
  port.onmessage({data: new Uint8Array(fs.readFileSync(0))});
});
