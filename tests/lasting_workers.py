"""Workers that serve one run after another. To start one, and import LibCST there, is most of a small run."""

from indexer.source.pool import Pool


class LastingPool(Pool):
    """A pool that `close` only empties, and puts back among the spare ones."""

    def __init__(self, spare):
        super().__init__(limit=1)
        self._spare = spare

    def stop_workers(self):
        pass

    def close(self):
        while self.pending:
            self.take()
        self._spare.append(self)

    def end(self):
        super().stop_workers()
        super().close()
