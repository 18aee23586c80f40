// Keeps one language server running for each folder of the workspace. Start reading here.
//
// VS Code does not activate this extension in an untrusted workspace: see `capabilities` in package.json.

const vscode = require("vscode");
const { chosenPython, onDidChoosePython } = require("./python");
const { findCommand, explainMissingCommand } = require("./command");
const { createClient } = require("./client");

/** For the URI of each folder that is served: its client, and the choices that it was started with. */
const servers = new Map();
/** Starting and stopping take time, so each change waits for the one before it. */
let lastChange = Promise.resolve();
let output;

async function activate(context) {
  output = vscode.window.createOutputChannel("zoo-index", { log: true });
  context.subscriptions.push(
    output,
    vscode.commands.registerCommand("zoo-index.restart", () => inTurn(restartServers)),
    vscode.workspace.onDidChangeWorkspaceFolders(() => inTurn(updateServers)),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("zoo-index")) {
        inTurn(updateServers);
      }
    }),
    await onDidChoosePython(() => inTurn(updateServers)),
  );
  await inTurn(updateServers);
}

function deactivate() {
  return inTurn(stopServers);
}

function inTurn(change) {
  lastChange = lastChange.then(change).catch((error) => output.error(error));
  return lastChange;
}

async function restartServers() {
  await stopServers();
  await updateServers();
}

async function stopServers() {
  for (const uri of [...servers.keys()]) {
    await stopServer(uri);
  }
}

/** Starts, restarts or stops each folder's server, as far as the folders and the user's choices have changed. */
async function updateServers() {
  const folders = (vscode.workspace.workspaceFolders ?? []).filter(isServed);
  for (const uri of [...servers.keys()]) {
    if (!folders.some((folder) => folder.uri.toString() === uri)) {
      await stopServer(uri);
    }
  }
  for (const folder of folders) {
    await updateServer(folder);
  }
}

function isServed(folder) {
  return folder.uri.scheme === "file" && vscode.workspace.getConfiguration("zoo-index", folder).get("enable");
}

async function updateServer(folder) {
  const uri = folder.uri.toString();
  const python = await chosenPython(folder);
  const command = findCommand(folder, python);
  const running = servers.get(uri);
  if (running && running.command === command && running.python === python) {
    return;
  }
  await stopServer(uri);
  if (!command) {
    explainMissingCommand(folder);
    return;
  }
  output.info(`${folder.name}: starting ${command}, with the packages of ${python ?? "the default environment"}`);
  const client = createClient(folder, command, python, output);
  // If this fails, the client has told the user why, and the other folders are still to be served.
  await client.start().then(
    () => servers.set(uri, { client, command, python }),
    (error) => output.error(`${folder.name}: ${error}`),
  );
}

async function stopServer(uri) {
  const running = servers.get(uri);
  servers.delete(uri);
  // A server that does not answer in time is killed, and the client then reports an error.
  await running?.client.dispose().catch((error) => output.error(error));
}

module.exports = { activate, deactivate };
