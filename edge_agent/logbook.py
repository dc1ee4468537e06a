"""What one run leaves for the next: whether it ended in order, and how to date its frames."""

from collections.abc import Mapping

from pydantic import BaseModel, ConfigDict

from edge_agent.plant_time import AGREE_S


class Run(BaseModel):
    """A run that made frames before it knew the time. Times are on its own `clock.now_s`.

    Attributes:
        boot_ids: Those of its undated frames.
        epoch_offset_s: Its `now_s` less the monotonic time.
        stepped_s: `clock.stepped_s`, as last seen.
        is_synchronised: Whether NTP kept the wall clock then.
        offset_s: What dates its frames. It is set once, so that a resend overwrites itself.
        is_guess: Whether that offset rests on no believable clock.
    """

    model_config = ConfigDict(allow_inf_nan=False)

    boot_ids: set[int] = set()
    machine_boot: str
    epoch_offset_s: float
    started_s: float
    stepped_s: float = 0.0
    is_synchronised: bool = False
    offset_s: float | None = None
    is_guess: bool = False


class Logbook(BaseModel):
    """Kept in the spool.

    Attributes:
        gaps: The runs that ended with no chance to save their frames.
        gap_frames_max: The most frames that those can have lost, in all.
        frames_at_risk: The most that a kill would cost the present run.
    """

    is_running: bool = False
    gaps: int = 0
    gap_frames_max: int = 0
    frames_at_risk: int = 0
    runs: list[Run] = []

    def date_runs(self, offset_s: float, last_frames_s: Mapping[int, float]) -> None:
        """Give the present run, which is the last, its offset, and work out the earlier ones'.

        Args:
            offset_s: From the present run's `now_s` to the scorers' time.
            last_frames_s: When the last waiting frame of each boot id ended.
        """
        *earlier, present = self.runs
        present.offset_s = offset_s
        has_battery = abs(offset_s) <= AGREE_S and not present.is_synchronised
        before_s = present.started_s + offset_s
        for run in reversed(earlier):
            if run.offset_s is None:
                ends_s = (last_frames_s.get(boot_id, run.started_s) for boot_id in run.boot_ids)
                # Right before the next run is the one place sure to be after all earlier rows.
                latest_s = before_s - max(ends_s, default=run.started_s)
                if run.machine_boot and run.machine_boot == present.machine_boot:
                    run.offset_s = offset_s + present.epoch_offset_s - run.epoch_offset_s
                elif run.is_synchronised or has_battery:
                    run.offset_s, run.is_guess = run.stepped_s, not run.is_synchronised
                if run.offset_s is None or run.offset_s > latest_s:
                    run.offset_s, run.is_guess = latest_s, True
            before_s = min(before_s, run.started_s + run.offset_s)
