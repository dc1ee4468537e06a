import threading

from bearingwatch.background import on_threads, repeating
from bearingwatch.errors import BearingwatchError
from tests.waiting import wait_for


def test_a_hung_job_holds_up_neither_the_others_nor_the_end():
    release, ended = threading.Event(), []
    jobs = [("hung", lambda _: ended.append(release.wait() and "hung"))] * 2
    with on_threads([*jobs, ("sound", lambda stop: ended.append(stop.wait()))], grace_s=0.05):
        pass
    assert wait_for(ended.copy) == [True]
    release.set()


def test_a_failing_chore_is_tried_again_and_logged_once(caplog):
    tries = []

    def chore():
        tries.append(None)
        raise BearingwatchError("the disk is full")

    with repeating(chore, name="saving", every_s=0.001):
        wait_for(lambda: len(tries) > 2)
    assert caplog.messages == ["saving: the disk is full"]
