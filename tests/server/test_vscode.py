"""The extension as it is packaged, in a real VS Code (code-server) that a browser drives, against the real server."""

import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import zipfile
from pathlib import Path

import pytest
from editor import APPLE, CONFIG
from kit import ROOT, TOOL, write

from indexer.configs import formats
from indexer.plumbing.version import VERSION
from indexer.source.commands import records
from indexer.workspace.tree import READ_SUFFIXES

playwright = pytest.importorskip("playwright.sync_api")

EXTENSION = ROOT / "editors/vscode"
PACKAGE = EXTENSION / "zoo-index.vsix"
CODE_SERVER = shutil.which("code-server")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
PATIENCE = 120_000  # milliseconds

# As much of Microsoft's Python extension as ours uses, with a command in place of "Select Interpreter".
PYTHON_EXTENSION = {
    "package.json": json.dumps(
        {
            "name": "python",
            "publisher": "ms-python",
            "version": "1.0.0",
            "engines": {"vscode": "^1.91.0"},
            "main": "main.js",
            "activationEvents": ["onStartupFinished"],
            "capabilities": {"untrustedWorkspaces": {"supported": True}},
            "contributes": {"commands": [{"command": "python.next", "title": "Select the Next Interpreter"}]},
        }
    ),
    "main.js": """
        const vscode = require("vscode");
        exports.activate = () => {
          const choices = ["python", ...JSON.parse(process.env.INTERPRETERS)];
          vscode.window.setStatusBarMessage("Extensions have started");
          const changes = new vscode.EventEmitter();
          const active = () => ({ id: choices[0], path: choices[0] });
          vscode.commands.registerCommand("python.next", () => {
            choices.shift();
            changes.fire(active());
          });
          return { environments: { getActiveEnvironmentPath: active, onDidChangeActiveEnvironmentPath: changes.event } };
        };
    """,
}
SETTINGS = {
    "workbench.startupEditor": "none",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "chat.disableAIFeatures": True,
    "workbench.editor.useModal": "off",
    "git.enabled": False,
    "files.autoSave": "off",
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
}


def test_the_extension_has_our_version_and_sends_every_kind_of_file_that_the_server_reads():
    assert json.loads((EXTENSION / "package.json").read_text())["version"] == VERSION
    sent = set()
    for start, choices in re.findall(r'"\*\*/(\*\.|)\{(.*)\}"', (EXTENSION / "src/client.js").read_text()):
        sent.update(start + choice for choice in choices.split(","))
    read = {f"*{suffix.lower()}" for suffix in (*READ_SUFFIXES, *formats.SUFFIXES)} | {
        f"*.{suffix}" for suffix in records._KINDS
    }
    assert sent == read | {"Makefile", "makefile", "GNUmakefile"}


def make_environment(path, packages):
    """A virtual environment, whose `zoo-index` leaves a mark when it is run. Gives its interpreter."""
    shutil.copytree(packages, path / "lib/python3.11/site-packages")
    command = f'#!/bin/sh\ntouch "{path}/was-run"\nexec "{TOOL}" "$@"\n'
    write({"pyvenv.cfg": "include-system-site-packages = false\n", "bin/python": "", "bin/zoo-index": command}, path)
    (path / "bin/zoo-index").chmod(0o755)
    return str(path / "bin/python")


@contextlib.contextmanager
def code_server(home, interpreters):
    """Gives the address of an editor that has the extension, and no `zoo-index` on its PATH."""
    with zipfile.ZipFile(PACKAGE) as package:
        for source in (EXTENSION / "src").iterdir():
            assert package.read(f"extension/src/{source.name}") == source.read_bytes(), "package the extension again"
    write(PYTHON_EXTENSION, home / "extensions/ms-python.python-1.0.0")
    write({"data/User/settings.json": json.dumps(SETTINGS)}, home)
    folders = [os.path.dirname(CODE_SERVER), *os.environ["PATH"].split(os.pathsep)]  # its own Node.js lies beside it
    path = os.pathsep.join(folder for folder in folders if not shutil.which("zoo-index", path=folder))
    environment = os.environ | {"HOME": str(home), "PATH": path, "INTERPRETERS": json.dumps(interpreters)}
    environment["EXTENSIONS_GALLERY"] = "{}"  # or it would ask a marketplace about the extensions
    command = [CODE_SERVER, "--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
    command += ["--config", home / "config.yaml"]
    subprocess.run([*command, "--install-extension", PACKAGE], env=environment, check=True, capture_output=True)

    command += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-telemetry", "--disable-update-check"]
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        try:
            yield next(found[0] for line in process.stdout if (found := re.search(r"http://127\S+", line)))
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@contextlib.contextmanager
def window(address):
    with playwright.sync_playwright() as driver, contextlib.closing(driver.chromium.launch(executable_path=CHROMIUM)) as browser:  # fmt: skip
        page = browser.new_page()
        page.set_default_timeout(PATIENCE)
        page.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), lambda route: route.abort())
        page.goto(address)
        try:
            yield page
        except Exception:
            page.screenshot(path="../failure.png")
            raise


def sees(page, selector, text):
    page.locator(selector).filter(has_text=text).first.wait_for()


def pick(page, typed, shown=None):
    """Runs a command, or opens a file, from the box at the top."""
    page.keyboard.press("F1")
    page.locator(".quick-input-box input").fill(typed)
    sees(page, ".quick-input-list .focused", shown or typed.removeprefix(">"))
    page.keyboard.press("Enter")


@pytest.mark.skipif(not (CODE_SERVER and CHROMIUM), reason="it needs code-server and Chromium on PATH")
@pytest.mark.skipif(not PACKAGE.exists(), reason="it needs `npm --prefix editors/vscode run package` to have been run")
def test_from_an_untrusted_folder_to_findings_in_the_chosen_environment(orchard, tmp_path):
    write({"pyproject.toml": "", APPLE: CONFIG.replace("SaveHook", "LogHook")})
    cell = {"cell_type": "code", "metadata": {}, "outputs": [], "source": ["import os\n", "!python fruit/modells.py"]}
    metadata = {"language_info": {"name": "python"}}
    write({"demo.ipynb": json.dumps({"cells": [cell], "metadata": metadata, "nbformat": 4, "nbformat_minor": 4})})
    own = make_environment(Path(".venv").absolute(), "../site")
    hooks = Path("../site/mmengine/hooks.py")
    hooks.write_text(hooks.read_text().replace("SaveHook", "LogHook").replace("interval", "period"))
    other = make_environment(tmp_path / "other", "../site")

    with code_server(tmp_path / "home", [other, own]) as address, window(f"{address}?folder={Path.cwd()}") as page:
        sees(page, ".statusbar-item", "Restricted Mode")
        sees(page, ".statusbar-item", "Extensions have started")
        pick(page, APPLE, "apple.py")
        sees(page, ".view-line", "default_scope")
        pick(page, ">Problems: Focus on Problems View")
        sees(page, ".markers-panel", "No problems")
        assert not Path(".venv/was-run").exists()

        # Once trusted, the folder's own environment is found, and gives the command and the packages.
        pick(page, ">Workspaces: Manage Workspace Trust")
        page.get_by_role("button", name=re.compile(r"^Trust\b")).first.click()
        sees(page, ".markers-panel .monaco-list-row", "'LogHook'")
        assert Path(".venv/was-run").exists()

        pick(page, ">Select the Next Interpreter")
        sees(page, ".markers-panel .monaco-list-row", "LogHook takes no 'interval'")
        assert (tmp_path / "other/was-run").exists()

        pick(page, f"{APPLE}:4:14", "apple.py")
        sees(page, ".statusbar-item", "Ln 4, Col 14")
        page.keyboard.type("x")
        sees(page, ".markers-panel .monaco-list-row", "did you mean 'Picker'?")
        page.keyboard.press("Backspace")
        page.keyboard.press("F12")
        sees(page, ".view-line", re.compile(r"class\sPicker"))

        pick(page, "demo.ipynb")
        sees(page, ".markers-panel .monaco-list-row", "[Ln 2, Col 9]")  # in the cell, and not in the file's JSON

        os.remove(".venv/bin/zoo-index")
        pick(page, ">Select the Next Interpreter")
        sees(page, ".notification-list-item-message", "pip install .")
