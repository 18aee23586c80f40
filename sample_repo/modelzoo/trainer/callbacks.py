"""The parts of a training run."""


class Callback:
    def after_step(self, step, loss, model):
        """Returns True to end the run."""


class TrainingLoop:
    def __init__(self, max_steps: int, eval_frequency: int | None = None):
        self.max_steps, self.eval_frequency = max_steps, eval_frequency


class Checkpoint:
    def __init__(self, steps: int = 1000, directory: str = "checkpoints"):
        self.steps, self.directory = steps, directory


class EarlyStop(Callback):
    def __init__(self, patience: int = 3):
        self.patience, self.best = patience, (float("inf"), 0)

    def after_step(self, step, loss, model):
        self.best = min(self.best, (loss, step))
        return step - self.best[1] > self.patience
