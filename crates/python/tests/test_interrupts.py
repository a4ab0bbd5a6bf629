"""Ctrl-C, and other threads while autex works."""

import signal
import threading
import zlib

import autex
import pytest
from conftest import AMPLE, network


def test_another_thread_runs_meanwhile_and_its_ctrl_c_gives_the_best_so_far():
    # With a tolerance of 0, this network would keep the search busy for all of its time.
    endless = network("imperfect-10x10-gru")
    press = threading.Timer(2, signal.raise_signal, [signal.SIGINT])
    press.start()
    try:
        with pytest.raises(KeyboardInterrupt) as caught:
            autex.extract(endless, tolerance=0, time=AMPLE, threads=1)
    finally:
        press.cancel()
    assert caught.value.best.stop == "interrupted"
    assert caught.value.best.details["seconds"] < AMPLE / 2


def test_ctrl_c_inside_the_function_gives_the_best_so_far():
    calls = iter(range(10**9))

    def noise(words):
        if next(calls) == 100:
            signal.raise_signal(signal.SIGINT)
        return [zlib.crc32(word.encode()) % 7 < 3 for word in words]

    with pytest.raises(KeyboardInterrupt) as caught:
        autex.extract(noise, "ab", tolerance=0, time=AMPLE)
    assert caught.value.best.stop == "interrupted"
