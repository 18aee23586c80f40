// Finds out which Python environment the user chose, from our setting or from Microsoft's Python extension.

const path = require("path");
const vscode = require("vscode");
const { pathSetting } = require("./settings");

/** Returns the path of a folder's interpreter or environment, or undefined if none was chosen. */
async function chosenPython(folder) {
  const configured = pathSetting(folder, "python");
  if (configured) {
    return configured;
  }
  const environments = await pythonEnvironments();
  const active = environments?.getActiveEnvironmentPath(folder).path;
  // Until the user chooses, it is a bare "python". The server then finds the project's environment itself.
  return active && path.isAbsolute(active) ? active : undefined;
}

/** Calls the listener whenever another interpreter is selected. Returns what ends that. */
async function onDidChoosePython(listener) {
  const environments = await pythonEnvironments();
  return environments?.onDidChangeActiveEnvironmentPath(listener) ?? vscode.Disposable.from();
}

/** Returns the Python extension's API for environments, or undefined if that extension is absent or cannot start. */
async function pythonEnvironments() {
  try {
    const api = await vscode.extensions.getExtension("ms-python.python")?.activate();
    return api?.environments;
  } catch {
    return undefined;
  }
}

module.exports = { chosenPython, onDidChoosePython };
