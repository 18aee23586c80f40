// Says which documents a folder's server gets, and how that server is started.

const { LanguageClient } = require("vscode-languageclient/node");

// Files go by their names, since extensions change a file's language: a YAML file may be "ansible", for one.
const FILES = "**/{*.py,*.yaml,*.yml,*.json,*.toml,*.sh,*.md}";

/** Returns a client for one folder. It is not started yet. */
function createClient(folder, command, python, output) {
  const server = { command, args: ["server"], options: { cwd: folder.uri.fsPath } };
  return new LanguageClient("zoo-index", "zoo-index", server, {
    documentSelector: [{ scheme: "file", pattern: { baseUri: folder.uri.toString(), pattern: FILES } }],
    workspaceFolder: folder,
    initializationOptions: { python },
    outputChannel: output,
  });
}

module.exports = { createClient };
