"""A project with one registry, and a script that takes its arguments through argparse."""

from kit import write

TRAINER = {
    "nets/__init__.py": """
        NETS = {}


        def register(name):
            def add(cls):
                NETS[name] = cls
                return cls

            return add


        @register("small")
        class Small: ...


        @register("large")
        class Large: ...
        """,
    "train.py": """
        import argparse

        import yaml

        from nets import NETS

        if __name__ == "__main__":
            parser = argparse.ArgumentParser()
            parser.add_argument("--config")
            parser.add_argument("--report")
            parser.add_argument("--net", default="small")
            parser.add_argument("--epochs", type=int)
            parser.add_argument("--mode", choices=["fit", "score"])
            args = parser.parse_args()
            settings = yaml.safe_load(open(args.config))
            yaml.dump(settings, open(args.report, "w"))
            NETS[args.net]()
        """,
    "configs/base.yaml": "seed: 1\n",
}


def lay_out(files):
    write(TRAINER | files)


def faults(cli, *args):
    """The place, the severity and the message of each finding."""
    rows = cli(*(args or ["check"])[:1], "--format", "json", *args[1:]).json
    return [
        f"{row['file']}:{row['line']}:{row['column']}: {row['severity']}: {row['message']}"
        for row in rows
        if row["severity"] != "note"
    ]


def notes(cli):
    return [row["message"] for row in cli("check", "--format", "json").json if row["severity"] == "note"]
