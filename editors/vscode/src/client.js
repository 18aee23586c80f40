// Says which documents a folder's server gets, and how that server is started.

const { LanguageClient } = require("vscode-languageclient/node");

// Files go by their names, since extensions change a file's language: a YAML file may be "ansible", for one.
const FILES = [
  "**/*.{py,yaml,yml,json,toml,cfg}",
  "**/*.{sh,bash,slurm,sbatch,slrm,pbs,mk}",
  "**/*.{md,markdown,mdx,rst,ipynb}",
  "**/{Makefile,makefile,GNUmakefile}",
];

/** Returns a client for one folder. It is not started yet. */
function createClient(folder, command, python, output) {
  const server = { command, args: ["server"], options: { cwd: folder.uri.fsPath } };
  const inFolder = (pattern) => ({ scheme: "file", pattern: { baseUri: folder.uri.toString(), pattern } });
  const cells = { notebook: inFolder("**/*.ipynb"), language: "python" };
  return new LanguageClient("zoo-index", "zoo-index", server, {
    documentSelector: [...FILES.map(inFolder), cells],
    workspaceFolder: folder,
    initializationOptions: { python },
    outputChannel: output,
  });
}

module.exports = { createClient };
