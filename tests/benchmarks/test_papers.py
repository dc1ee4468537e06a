import numpy as np
import pytest
import torch
from torch import nn
from torch.nn.functional import cross_entropy

from benchmarks.papers import across_loads, whole_frames
from benchmarks.papers.as_written import Stopping, fit_as_written, fit_until_stale
from benchmarks.papers.improved import fit_improved
from benchmarks.papers.records import Record, cut, hold_out_ends, read_records
from benchmarks.papers.rivals import parameter_count, perceptron, spectrogram


@pytest.fixture(autouse=True)
def _seeded_on_one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    yield
    torch.set_num_threads(threads)


def tone(hz, count, rate_hz=12_000, label=0):
    signal = np.sin(2 * np.pi * hz * np.arange(count) / rate_hz, dtype=np.float32)
    return Record(signal, rate_hz, label)


def tones(count, classes=4):
    return [tone(310 + 1130 * label, count, label=label) for label in range(classes)]


def test_the_mlp_has_the_papers_parameters():
    assert parameter_count(perceptron(whole_frames.RATE_HZ, 3)) == 6_015_503


def test_overlapping_windows_share_no_sample_with_validation():
    training, validation = hold_out_ends([Record(np.arange(2000.0), 12_000, 0)], 0.1)
    assert cut(training, 120, hop=1)[0].max() == 1799
    assert cut(validation, 120, hop=1)[0].min() == 1800


def test_resampling_keeps_a_tones_frequency():
    signal = tone(1000, 48_000, rate_hz=48_000).resampled(12_000).signal
    assert (len(signal), np.abs(np.fft.rfft(signal)).argmax()) == (12_000, 1000)


def test_a_model_is_scored_on_the_other_loads_at_its_best_setting():
    loads = [[tone(50, 2400, label=0)], [tone(50, 2400, label=0)], [tone(50, 2400, label=1)]]

    def remember(training, _validation, _seed):
        yield "model", lambda windows: torch.full((len(windows),), 3)
        yield "model", lambda windows: torch.full((len(windows),), training[0].label)

    assert across_loads.accuracies(loads, [remember], seed=0) == {
        "model": {(0, 1): 100, (0, 2): 0, (1, 0): 100, (1, 2): 0, (2, 0): 0, (2, 1): 0}
    }


def test_training_stops_once_the_validation_loss_is_stale():
    inputs, labels = torch.ones(8, 1), torch.zeros(8, dtype=torch.long)
    training, stopping = (inputs, labels), Stopping(epochs=9, patience=3)
    epochs = [
        fit_until_stale(nn.Linear(1, 2), cross_entropy, training, validation, stopping)
        for validation in [(inputs, 1 - labels), training, None]
    ]
    assert epochs == [4, 9, 9]


@pytest.mark.parametrize("improved", [False, True])
def test_both_trainings_learn_tones(improved):
    records = tones(2400)
    windows, labels = examples = across_loads.windows_of(records)
    if improved:
        networks = fit_improved(records, examples, windows_seen=1)
    else:
        networks = fit_as_written(examples, examples, Stopping(epochs=5, patience=5))
    assert [torch.equal(each(windows).argmax(dim=1), labels) for each in networks] == [True, True]


def test_a_cnn_trained_on_crops_names_whole_frames():
    frames, labels = examples = whole_frames.frames_of(tones(12_000, classes=3))
    network = whole_frames.fit_cnn(examples, blocks=3, epochs=60)
    assert torch.equal(network(frames).argmax(dim=1), labels)


def test_the_random_split_puts_each_frame_on_one_side():
    training, test = whole_frames.split_at_random((torch.arange(10), torch.arange(10)))
    assert len(test[0]) == 2
    assert sorted([*training[0], *test[0]]) == list(range(10))
    assert torch.equal(*test)


def test_a_spectrogram_shows_a_tone_at_its_height():
    frames, _ = whole_frames.frames_of([tone(whole_frames.RATE_HZ / 8, 12_000)])
    image = spectrogram(frames)[0]
    assert image.shape == (160, 160)
    assert image.mean(dim=1).argmax() in (119, 120)


def test_the_records_match_the_papers_table(real_data):
    (healthy,) = read_records(real_data / "cwru", "file", ("97.flac",))
    assert (len(healthy.signal), healthy.rate_hz) == (243_938, 48_000)
    assert healthy.signal.max() == pytest.approx(0.311, abs=1e-3)


def test_a_record_that_the_manifest_lacks_is_named(tmp_path):
    (tmp_path / "manifest.csv").write_text("file,label\n97.flac,normal\n")
    with pytest.raises(FileNotFoundError, match=r"100\.flac"):
        read_records(tmp_path, "file", ("97.flac", "100.flac"))
