// Reads a setting that holds a path, as people write those in settings.json.

const os = require("os");
const path = require("path");
const vscode = require("vscode");

/** Returns the setting with `~` and `${workspaceFolder}` filled in. A bare name, such as `python3`, stays as it is. */
function pathSetting(folder, name) {
  const written = vscode.workspace.getConfiguration("zoo-index", folder).get(name).trim();
  const filled = written
    .replace(/^~(?=[/\\])/, () => os.homedir())
    .replace("${workspaceFolder}", () => folder.uri.fsPath);
  return isBareName(filled) ? filled : path.resolve(folder.uri.fsPath, filled);
}

function isBareName(text) {
  return !/[/\\]/.test(text);
}

module.exports = { pathSetting, isBareName };
