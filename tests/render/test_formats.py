"""Each output format is well formed, and hostile text stays text in it."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import networkx as nx
import pytest
from kit import model, zoo

HOSTILE = 'a"]; </script><img src=x onerror=alert(1)>\n::error::x ##[y] \x1b[31m\x9b`|%0A\\'


@pytest.fixture
def hostile(index):
    source = f"@registry.register_model({HOSTILE!r})\nclass Model:\n    {HOSTILE!r}\n    def run(self, x={HOSTILE!r}): {HOSTILE!r}\n"
    zoo(a=source, b="import zoo.a\n" + source + "@registry.register_loss('plain')\nclass Plain: ...")
    index("zoo")


def test_no_control_character_reaches_a_terminal(hostile, cli):
    for command in (
        ["list"],
        ["describe", HOSTILE, "--members"],
        ["describe", HOSTILE + "x"],
        ["check"],
        ["model", "list"],
        ["impact", "zoo"],
    ):
        result = cli(*command)
        assert "\\x1b[31m" in result.out + result.err, command
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]|^::error", result.out + result.err, re.M), command


def test_github_annotations(hostile, cli):
    (line,) = cli("check", "--format", "github").out.splitlines()
    assert line.startswith("::error file=zoo/b.py,line=3,col=2,title=duplicate-registration::model ")
    assert "%250A" in line and "##[" not in line and "%0Afirst registered at zoo/a.py:2:2%0A" in line


def test_sarif(hostile, cli):
    log = cli("check", "--format", "sarif").json
    (run,) = log["runs"]
    (result,) = run["results"]
    assert (log["version"], result["level"]) == ("2.1.0", "error")
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    (place,) = [it["physicalLocation"] for it in result["locations"]]
    end = len(Path("zoo/b.py").read_text().split("\n")[2]) + 1
    assert place["artifactLocation"] == {"uri": "zoo/b.py"}
    assert place["region"] == {"startLine": 3, "startColumn": 2, "endLine": 3, "endColumn": end}
    assert all(rule[key]["text"] for rule in run["tool"]["driver"]["rules"] for key in ("fullDescription", "help"))
    assert "first registered at [zoo/a.py:2](0)" in result["message"]["text"]
    assert result["relatedLocations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "zoo/a.py"
    assert "\\[y\\]" in result["message"]["text"]


def test_sarif_fingerprints_tell_findings_apart_and_outlive_moved_lines(cli):
    def fingerprints():
        results = cli("check", "zoo", "--format", "sarif").json["runs"][0]["results"]
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in results]

    source = model("a") * 2 + model("b") * 2 + "import os\n" + "registry.register_loss(os.f())(Model)\n" * 2
    zoo(a=source)
    before = fingerprints()
    assert len(set(before)) == len(before) >= 2
    zoo(a="# A new comment.\n\n" + source)
    assert fingerprints() == before


@pytest.mark.parametrize(("number", "padding", "said"), [(500, 0, ""), (501, 0, "501 edges"), (100, 500, "characters")])
def test_a_graph_past_mermaids_limits_says_how_to_narrow_it(number, padding, said, cli):
    zoo(
        a=f"class Model: ...\nfor n in range({number}):\n    registry.register_model(f'm{{n}}' + 'x' * {padding})(Model)\n"
    )
    cli("build", "zoo")
    drawn = cli("graph")
    assert drawn.status == 0 and drawn.out.count("-->") == number
    assert (said in drawn.err and "graph NAME" in drawn.err) if said else drawn.err == ""
    assert cli("graph", "--format", "dot").err == ""


def test_mermaid(hostile, cli):
    head, *lines = cli("graph").out.splitlines()
    assert head == "flowchart LR" and any("#60;/script#62;" in line for line in lines)
    assert all(re.fullmatch(r'  n\d+(\(?\["[\w .:/#;-]*"\]\)?| -->\|[a-z ]+\| n\d+)', line) for line in lines)


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_accepts_the_dot(hostile, cli):
    drawn = subprocess.run(
        ["dot", "-Tjson"], input=cli("graph", "--format", "dot").out, capture_output=True, text=True, check=True
    )
    texts = [step["text"] for node in json.loads(drawn.stdout)["objects"] for step in node["_ldraw_"] if "text" in step]
    assert len(texts) == 6 and sum('a"]; </script>' in text for text in texts) == 2


def test_graphml(hostile, cli):
    graph = nx.parse_graphml(cli("graph", "--format", "graphml").out)
    assert len(graph) == 6 and sum("</script>" in name for _, name in graph.nodes(data="name")) == 2


def test_markdown(hostile, cli):
    shutil.copy("zoo-index.lock", "old.lock")
    Path("zoo/a.py").write_text("")
    zoo(b="@registry.register_loss('plain')\nclass Plain: ...")
    (line,) = [line for line in cli("diff", "old.lock", "--format", "markdown").out.splitlines() if "script" in line]
    assert re.fullmatch(r"  - `` (?:(?!``).)* ``", line)


def test_the_depth_of_a_neighbourhood(sample, cli):
    near, far = (cli("graph", "vit", "--depth", depth).out for depth in (1, 2))
    assert "VitModel" in near and "torch.nn.Module" not in near and "torch.nn.Module" in far
    assert "Gptj" not in cli("graph", "vit", "--depth", 3).out


def test_text_has_no_command_for_a_ci_runner(cli):
    name = "##[error]x ##vso[task.complete]"
    zoo(**{"::warning::a": model(name) + model(name, "Other")})
    os.chdir("zoo")
    printed = cli("check", ".").out + cli("describe", name, "--lock", "##[group].lock").err
    assert "## [error]x ## vso[task.complete]" in printed
    assert not re.search(r"##(vso)?\[|^\s*::", printed, re.MULTILINE)
