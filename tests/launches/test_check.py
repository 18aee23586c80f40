"""What `check` says of the commands in a tree's scripts and documents."""

import pytest
from kit import write
from trainer import faults, lay_out, notes

UNKNOWN = "train.py has no option --epohcs; did you mean '--epochs'?"


@pytest.mark.parametrize(
    ("name", "text", "start"),
    [
        ("jobs/run.sh", "python train.py --epohcs 3\n", "jobs/run.sh:1:17: error"),
        ("run.slurm", "#SBATCH -N 1\nsrun python train.py \\\n  --epohcs 3\n", "run.slurm:3:3: error"),
        ("Makefile", "PY = python\nfit:\n\t@$(PY) train.py --epohcs 3\n", "Makefile:3:18: error"),
        ("README.md", "```\n$ python train.py --epohcs 3\n```\n", "README.md:2:19: warning"),
        ("README.md", "```diff\npython train.py \\\n- --old \\\n+ --epohcs 3\n```\n", "README.md:4:3: warning"),
        ("docs/use.rst", "Run::\n\n  python train.py --epohcs 3\n", "docs/use.rst:3:19: warning"),
        ("run.sh", "\ufeff# é\r\nA=é python train.py \\\r\n --epohcs 3\r\n", "run.sh:3:2: error"),
    ],
)
def test_a_fault_is_an_error_in_a_script_and_a_warning_in_prose(name, text, start, cli):
    lay_out({name: text.encode()})
    assert faults(cli) == [f"{start}: {UNKNOWN}"]


@pytest.mark.parametrize(
    "launcher",
    [
        "python3.11 -u -W ignore train.py",
        "python -m train",
        "./train.py",
        "torchrun --standalone --nproc_per_node 2 train.py",
        "torchrun $OPTIONS train.py",
        "torchrun --nnodes=1 -m train",
        "python -m torch.distributed.run --nproc-per-node=2 train.py",
        "accelerate launch --config_file elsewhere.yaml train.py",
        "deepspeed --num_gpus 2 train.py",
        "srun -p gpu -c 4 --gres=gpu:1 python train.py",
        "uv run --frozen train.py",
        "env -u HOME A=1 nohup python train.py",
        "conda run -n main python train.py",
    ],
)
def test_the_script_is_found_behind_its_launcher(launcher, cli):
    lay_out({"run.sh": f"{launcher} --epohcs 3"})
    assert [fault.partition("error: ")[2] for fault in faults(cli)] == [UNKNOWN]


def test_a_value_that_reaches_a_registry_is_reported_where_it_is_written(cli):
    lay_out({"run.sh": "NET=lagre\npython train.py --report=lagre --net=$NET\npython train.py --net large\n"})
    assert faults(cli) == ["run.sh:1:5: error: 'lagre' is not in nets.NETS; did you mean 'large'?"]


def test_a_finding_quotes_only_the_word_at_fault(cli):
    lay_out({"run.sh": "KEY=s3cret python train.py --token=s3cret --password s3cret\n"})
    for style in ("text", "json", "github", "sarif"):
        printed = cli("check", "--notes", "--format", style)
        assert "--token" in printed.out and "s3cret" not in printed.out + printed.err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("python trian.py", "the script trian.py does not exist; did you mean 'train.py'?"),
        ("python -m nets.export", "the module nets.export does not exist; add it, or name another"),
        ("python train.py --config configs/bsae.yaml", "the config configs/bsae.yaml does not exist; did you mean 'configs/base.yaml'?"),
        ("python train.py --config=config/base.yaml", "the config config/base.yaml does not exist; did you mean 'configs/base.yaml'?"),
        ("cd configs; python ../train.py --config base.yml", "the config base.yml does not exist; did you mean 'base.yaml'?"),
    ],
)  # fmt: skip
def test_a_file_of_the_project_must_be_there(command, message, cli):
    lay_out({"run.sh": command})
    assert [fault.partition("error: ")[2] for fault in faults(cli)] == [message]


@pytest.mark.parametrize(
    "files",
    [
        {"run.sh": "python train.py --report configs/out.yaml\npython train.py --config configs/out.yaml"},
        {"run.sh": "echo 'seed: 2' > configs/new.yaml\npython train.py --config configs/new.yaml"},
        {"run.sh": "python train.py --config configs/new.yaml", "get.sh": "wget https://example.org/new.yaml"},
        {"run.sh": "python train.py --config configs/new.yaml", ".gitignore": "/configs/n*.yaml\n"},
        {"run.sh": "python train.py --config configs/new.yaml", "make.py": "open('configs/new.yaml', 'w')"},
        {"run.sh": "python train.py --config runs/latest/base.yaml"},
        {"run.sh": "python train.py --config /etc/zoo/base.yaml"},
        {"run.sh": "git clone https://example.org/other\ncd other\npython train.py --other"},
        {"run.sh": "cd $OTHER\npython train.py --other"},
        {"run.sh": "python tools/export.py --other\npython -m pip install x\npylint train.py --other"},
        {"run.sh": "python vendor/lib/train.py", ".gitmodules": "[submodule 'a']\n\tpath = vendor/lib\n"},
        {"run.sh": "# python train.py --old\necho python train.py --old"},
        {"README.md": "```\npython train.py --config configs/<name>.yaml --mode MODE --epochs ${N}\n```"},
        {"README.md": "```\npython train.py --config configs/my_net.yaml\npython your_script.py\n```"},
        {"README.md": "Save it as `configs/new.yaml`.\n```\npython train.py --config configs/new.yaml\n```"},
        {"README.md": "```\npython train.py --mode fit/score\n```"},
        {"README.md": "- **rival**: in <https://github.com/a/rival>, run\n  ```\n  python train.py --other\n  ```"},
        {"README.md": "```\n$ python train.py --epohcs 3\ntrain.py: error: unrecognized arguments\n```"},
        {"README.md": "```\npython train.py --net small \\\n  > log.txt\n```"},
        {
            "README.md": "```\ncd ../deployer\npython tools/pack.py\n```\n```\npython tools/score.py --other\n```",
            "tools/score.py": "import argparse\nargparse.ArgumentParser().parse_args()",
        },
        {"README.md": "```\ngit clone https://example.org/a/data\n```\n```\npython download.py\n```"},
        {"README.md": "```python\n@register('tiny')\nclass Tiny: ...\n```\n```\npython train.py --net tiny\n```"},
        {"README.md": "```\ncd <KIT>/converter\n```\nThen:\n```\npython convert.py\n```"},
        {
            "vendor/README.md": "```\npython main.py --other\n```",
            "vendor/agent.py": "",
            "tools/main.py": "import argparse\nargparse.ArgumentParser().parse_args()",
        },
        {"run.sh": "python -m kit.fit", "kit/__init__.py": "import sys\nsys.meta_path.append(Finder())"},
        {"run.sh": "python -m kit.fit", "kit/__init__.py": "__path__.append('tools')"},
        {"README.md": "It fills `configs/paper`.\n```\npython train.py --config configs/paper/a/run.yaml\n```"},
        {
            "README.md": "```\npython pack.py --source [FOLDER] --target out/[fit | score] --fast\n```",
            "pack.py": """
                import argparse
                parser = argparse.ArgumentParser()
                parser.add_argument("--source", required=True)
                parser.add_argument("--target", required=True)
                parser.add_argument("--fast", action="store_true", required=True)
                parser.parse_args()
                """,
        },
        {"README.md": "```\npython train.py --mode fit[or score]\n```"},
        {"README.md": "```\npython train.py --mode {what to do, fit if unsure}\n```"},
        {"docs/tutorial.md": "```\npython example.py\n```"},
        {"CHANGELOG.md": "```\npython train.py --old\n```"},
        {"tests/refused.sh": "python train.py --wrong"},
    ],
)
def test_what_is_made_fetched_or_another_projects_is_no_finding(files, cli):
    lay_out(files)
    assert faults(cli) == []


def test_the_words_between_two_placeholders_are_checked(cli):
    lay_out({"README.md": "```\npython train.py --report [FILE] --epohcs 3 [--net [NAME]]\n```"})
    assert faults(cli) == [f"README.md:2:33: warning: {UNKNOWN}"]


def test_a_readme_that_stays_in_the_tree_must_name_a_script_that_is_there(cli):
    lay_out({"README.md": "```\ncd configs\n```\nThen:\n```\npython convert.py\n```"})
    [fault] = faults(cli)
    assert "convert.py does not exist" in fault


def test_prose_may_leave_out_the_folder_of_a_script_that_has_no_namesake(cli):
    script = "import argparse\nargparse.ArgumentParser().parse_args()\n"
    write({"tools/export.py": script, "README.md": "```\npython export.py --fast\n```"})
    assert faults(cli) == ["README.md:2:18: warning: tools/export.py has no option --fast"]
    write({"old/export.py": script})
    assert faults(cli) == []


def test_the_readme_of_vendored_code_does_not_mean_a_namesake_in_the_package_around_it(cli):
    script = "import argparse\nargparse.ArgumentParser().parse_args()\n"
    readme = "```\npython fit.py --fast\n```"
    write({"pkg/__init__.py": "", "pkg/fit.py": script, "pkg/vendored/net.py": "", "pkg/vendored/README.md": readme})
    assert faults(cli) == []
    assert any("which script of that name" in note for note in notes(cli))
    write({"fit.py": script})
    assert faults(cli) == ["pkg/vendored/README.md:2:15: warning: fit.py has no option --fast"]


def test_arguments_are_followed_through_a_shell_script(cli):
    wrapper = 'torchrun --nproc_per_node=$2 "$(dirname "$0")"/../train.py --config $1 "${@:3}"'
    lay_out({"tools/spread.sh": wrapper, "run.sh": "bash tools/spread.sh configs/base.yaml 8 --epohcs 3"})
    assert faults(cli) == [f"run.sh:1:42: error: {UNKNOWN}"]


def test_a_script_that_does_not_parse_is_a_note(cli):
    lay_out({"run.sh": "if true; then python train.py --epohcs 3\n"})
    assert faults(cli) == []
    assert [note.partition(";")[0] for note in notes(cli)] == [
        "some code in run.sh is not checked: it cannot be parsed"
    ]


def test_a_comment_silences_a_finding(cli):
    lay_out({"run.sh": "python train.py --epohcs 3  # zoo-index: ignore[unknown-argument]\n"})
    assert faults(cli) == []


@pytest.mark.parametrize(
    "change",
    [{"job.slurm": "python train.py\n"}, {"configs/new.yaml": "seed: 2\n"}, {".gitignore": "new.yaml\n"}],
)
def test_a_kept_result_does_not_outlive_what_a_command_hangs_on(change, cli):
    lay_out({"job.slurm": "python train.py --config configs/new.yaml\n", ".gitignore": "*.log\n"})
    assert len(faults(cli)) == 1
    write(change)
    assert faults(cli) == []


PACKAGED = {
    "pyproject.toml": '[project]\nname = "nets"\n\n[project.scripts]\nnets-fit = "nets.cli:main"\n',
    "nets/cli.py": "import argparse\n\ndef main():\n    argparse.ArgumentParser().parse_args()\n",
}


def test_a_console_script_is_a_launch_of_its_function(cli):
    lay_out(PACKAGED | {"run.sh": "nets-fit --fast"})
    assert faults(cli) == ["run.sh:1:10: error: nets/cli.py has no option --fast"]


def test_a_console_script_may_lie_in_a_namespace_package(cli):
    package = {"src/acme/nets/__init__.py": "import acme.nets.cli\n", "src/acme/nets/cli.py": PACKAGED["nets/cli.py"]}
    project = PACKAGED["pyproject.toml"].replace("nets.cli", "acme.nets.cli")
    lay_out(package | {"pyproject.toml": project, "run.sh": "nets-fit --fast"})
    assert faults(cli) == ["run.sh:1:10: error: src/acme/nets/cli.py has no option --fast"]


def test_an_entry_point_must_name_something(cli):
    lay_out(PACKAGED | {"nets/cli.py": "def mian(): ...\n"})
    [fault] = faults(cli)
    assert fault.startswith("pyproject.toml:5:13: error: cannot import nets.cli.main")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('OmegaConf.load("configs/bsae.yaml")', ["go.py:3:17: error"]),
        ('def load(path):\n    return OmegaConf.load(path)\nPATH = "configs/bsae.yaml"\ndef main():\n    load(PATH)', ["go.py:5:9: warning"]),
        ('OmegaConf.load("configs/base.yaml")', []),
        ('OmegaConf.save({}, "configs/bsae.yaml")', []),
        ('print("configs/bsae.yaml")', []),
        ('path = "configs/local.yaml"\nif os.path.exists(path):\n    OmegaConf.load(path)', []),
        ('try:\n    open("configs/local.yaml")\nexcept OSError:\n    pass', []),
    ],
)  # fmt: skip
def test_a_config_that_code_loads_must_be_there(code, expected, cli):
    lay_out({"go.py": f"import os\nfrom omegaconf import OmegaConf\n{code}\n"})
    assert [fault.partition(": the config")[0] for fault in faults(cli)] == expected


NAMING = {
    "run.sh": "python train.py --config configs/child.yaml\npython train.py --net large\n",
    "configs/child.yaml": "_base_: base.yaml\n",
    "load.py": 'open("configs/child.yaml")\n',
}


def test_usages_lists_the_commands_and_the_code_that_name_a_file(cli):
    lay_out(NAMING)
    rows = cli("usages", "configs/child.yaml", "--json").json
    assert [tuple(row.values()) for row in rows] == [("run.sh", 1, 26, "command"), ("load.py", 1, 7, "code")]


@pytest.mark.parametrize(
    ("change", "chains"),
    [
        ("configs/base.yaml", [["configs/base.yaml", "configs/child.yaml", "run.sh:1"]]),
        ("train.py", [["train.py", "run.sh:1"], ["train.py", "run.sh:2"]]),
        ("large", [["net:large", "run.sh:2"]]),
    ],
)
def test_impact_reaches_commands(change, chains, cli):
    lay_out(NAMING)
    assert [row["via"] for row in cli("impact", change, "--json").json if row["kind"] == "command"] == chains


def test_a_clone_of_the_project_is_its_top_and_not_its_package(cli):
    lay_out({"run.sh": "git clone https://example.org/a/nets.git\ncd nets\npython train.py --epohcs 3\n"})
    assert faults(cli) == [f"run.sh:3:17: error: {UNKNOWN}"]


@pytest.mark.parametrize(("ignored", "count"), [("*.yaml", 1), ("new.yaml", 0), ("configs/*.yaml", 0)])
def test_ignoring_all_files_of_a_type_does_not_supply_the_config_that_a_document_names(ignored, count, cli):
    lay_out({"README.md": "```\npython train.py --config configs/new.yaml\n```", ".gitignore": ignored})
    assert len(faults(cli)) == count
