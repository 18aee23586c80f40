"""The real gymnasium is the oracle: a name is reported exactly if its own lookup refuses it."""

import random
import warnings

import gymnasium
from gymnasium.envs.registration import _find_spec
from kit import write


def is_refused(name):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            _find_spec(name)
        except gymnasium.error.Error:
            return True
    return False


def test_each_name_gets_the_verdict_that_gymnasium_gives_it(cli, gymnasium_site):
    chance = random.Random(0)
    registered = sorted(gymnasium.registry)
    names = [*registered, "CartPole", "CartPole-v9", "Taxi-v1", "cartpole-v1", "phys3d/CartPole-v1"]
    for name in chance.sample(registered, 20):
        position = chance.randrange(len(name))
        names.append(name[:position] + chance.choice("aq07") + name[position + 1 :])
    write({"train.py": "import gymnasium\n" + "".join(f"gymnasium.make({name!r})\n" for name in names)})

    found = cli("check", "--python", gymnasium_site, "--format", "json").json

    assert {row["severity"] for row in found} == {"error"}
    assert [names[row["line"] - 2] for row in found] == list(filter(is_refused, names))


def test_an_id_without_its_version_may_mean_one_that_a_function_registers(findings, gymnasium_site):
    script = """
        import gymnasium

        if __name__ == "__main__":
            gymnasium.register("Maze-v0", entry_point="maze:Maze")
            gymnasium.make("Maze")
    """
    write({"train.py": script})
    assert findings("--python", gymnasium_site) == []
