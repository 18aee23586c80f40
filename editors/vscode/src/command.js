// Finds the `zoo-index` command, or tells the user how to install it.

const fs = require("fs");
const os = require("os");
const path = require("path");
const vscode = require("vscode");
const { pathSetting, isBareName } = require("./settings");

const IS_WINDOWS = process.platform === "win32";
const SCRIPTS = IS_WINDOWS ? "Scripts" : "bin";
const HOW_TO_INSTALL =
  "Run `pip install .` in a clone of zoo-index, or `pip install git+URL` with its repository's URL. " +
  "It is not on PyPI.";

/** Returns the path of the command for a folder, or undefined if there is none. */
function findCommand(folder, python) {
  const name = pathSetting(folder, "path") || "zoo-index";
  const files = isBareName(name) ? searchPath(folder, python).map((place) => path.join(place, name)) : [name];
  const spellings = IS_WINDOWS ? files.flatMap((file) => [`${file}.exe`, file]) : files;
  return spellings.find(isProgram);
}

/** Returns the directories in which the command may be, those nearest to the project first. */
function searchPath(folder, python) {
  const directories = [];
  if (python) {
    // The choice is an environment's directory, or an interpreter. Conda on Windows keeps that above its scripts.
    const beside = path.dirname(python);
    directories.push(path.join(python, SCRIPTS), beside, path.join(beside, SCRIPTS));
  }
  for (const environment of [".venv", "venv"]) {
    directories.push(path.join(folder.uri.fsPath, environment, SCRIPTS));
  }
  directories.push(...(process.env.PATH ?? "").split(path.delimiter));
  // pipx and uv install tools here, and an editor that is started from the desktop often lacks it on its PATH.
  directories.push(path.join(os.homedir(), ".local", "bin"));
  return directories.filter((directory) => path.isAbsolute(directory));
}

function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

async function explainMissingCommand(folder) {
  const configured = pathSetting(folder, "path");
  const problem = configured
    ? `The setting zoo-index.path names ${configured}, which is not a program.`
    : "The zoo-index command is not in the chosen Python environment or on PATH.";
  const choice = await vscode.window.showErrorMessage(`${problem} ${HOW_TO_INSTALL}`, "Try Again", "Set the Path");
  if (choice === "Try Again") {
    await vscode.commands.executeCommand("zoo-index.restart");
  } else if (choice === "Set the Path") {
    await vscode.commands.executeCommand("workbench.action.openSettings", "zoo-index.path");
  }
}

module.exports = { findCommand, explainMissingCommand };
