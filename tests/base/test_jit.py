"""A kernel works whatever the state of numba's disk cache."""

import errno

import numba
import pytest
from numba.core.caching import IndexDataCacheFile

from sktopics._base.jit import kernel


def double(value):
    return 2 * value


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))


def is_loaded_from_disk():
    compiled = kernel(double)
    assert compiled(2) == 4
    return bool(compiled.stats.cache_hits)


@pytest.mark.parametrize("pattern", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("n_bytes", [0, 30])
def test_a_damaged_cache_is_rebuilt(tmp_path, pattern, n_bytes):
    assert [is_loaded_from_disk() for _ in range(2)] == [False, True]
    (file,) = tmp_path.rglob(pattern)
    file.write_bytes(file.read_bytes()[:n_bytes])
    assert [is_loaded_from_disk() for _ in range(2)] == [False, True]


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS])
def test_a_disk_that_takes_nothing_is_done_without(monkeypatch, code):
    def fail(self, path):
        raise OSError(code, "cannot write")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", fail)
    assert [is_loaded_from_disk() for _ in range(2)] == [False, False]
