"""The documented lines for Neovim, in a headless Neovim."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from kit import ROOT, write

PARAMS = "modelzoo/models/gptj/configs/params_gptj_small.yaml"
SCRIPT = """
local function wait(condition) assert(vim.wait(120000, condition, 20), "no answer") end
local seen = {}

vim.cmd.edit("%s")
wait(function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end)
vim.fn.search("num_heads")
vim.lsp.buf.definition()
wait(function() return vim.bo.filetype == "python" end)
seen.definition = { vim.fn.expand("%%:."), vim.fn.expand("<cword>") }

vim.cmd.edit("modelzoo/models/vit/model.py")
vim.fn.append("$", { 'fruit = "🍎 苹果"; registry.register_model("gptj")(dict)' })
wait(function() return #vim.diagnostic.get(0) > 0 end)
local finding = vim.diagnostic.get(0)[1]
seen.finding = { finding.code, vim.fn.getline(finding.lnum + 1):sub(finding.col + 1, finding.end_col) }
io.stdout:write(vim.json.encode(seen))
"""


def has_neovim():
    return shutil.which("nvim") and not subprocess.run(["nvim", "--clean", "-es", "+if !has('nvim-0.11') | cq | endif", "+q"], stdin=subprocess.DEVNULL).returncode  # fmt: skip


@pytest.mark.skipif(not has_neovim(), reason="it needs Neovim 0.11 or later")
def test_neovim_jumps_to_a_field_and_shows_an_unsaved_duplicate(sample, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    (lines,) = re.findall(r"```lua\n(.*?)```", Path(ROOT, "docs/guides/editor.md").read_text(), re.S)
    write({"init.lua": lines, "script.lua": SCRIPT % PARAMS}, tmp_path)
    command = ["nvim", "--headless", "-n", "-i", "NONE", "-u", tmp_path / "init.lua", "-l", tmp_path / "script.lua"]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == {
        "definition": ["modelzoo/layers/decoder.py", "num_heads"],
        "finding": ["duplicate-registration", "registry.register_model"],
    }
