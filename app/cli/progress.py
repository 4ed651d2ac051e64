from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tqdm import tqdm


@contextmanager
def bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Call it with how many files are done, and how many there are."""
    with tqdm(desc=title, unit="file", leave=False, disable=None) as shown:

        def on_progress(done: int, total: int) -> None:
            shown.total = total
            shown.update(done - shown.n)

        yield on_progress
