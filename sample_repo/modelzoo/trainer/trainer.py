"""Runs the training of one model."""

import torch

from modelzoo.trainer.callbacks import Callback, Checkpoint, TrainingLoop


class Trainer:
    def __init__(
        self,
        model: torch.nn.Module,
        optimizer: torch.optim.Optimizer,
        loop: TrainingLoop,
        checkpoint: Checkpoint | None = None,
        callbacks: tuple[Callback, ...] = (),
        seed: int = 0,
    ):
        torch.manual_seed(seed)
        self.model, self.optimizer, self.loop = model, optimizer, loop
        self.checkpoint, self.callbacks = checkpoint, callbacks

    def fit(self, train_dataloader):
        for step, batch in zip(range(1, self.loop.max_steps + 1), train_dataloader, strict=False):
            self.optimizer.zero_grad()
            (loss := self.model(batch)).backward()
            self.optimizer.step()
            if self.checkpoint and step % self.checkpoint.steps == 0:
                torch.save(self.model.state_dict(), f"{self.checkpoint.directory}/{step}.pt")
            if any(callback.after_step(step, loss.item(), self.model) for callback in self.callbacks):
                return
