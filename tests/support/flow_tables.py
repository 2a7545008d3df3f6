"""Reads generated packets as flows, and checks that a source resumes."""

import tensorflow_ext as tfe
from sides import comparable, read_on_both_sides
from traffic_builders import MS, capture, every


def written(folder, frames, name="traffic.pcap"):
    """Writes frames a millisecond apart, or pairs of nanoseconds and a frame."""
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    timed = frames if frames and isinstance(frames[0], tuple) else every(MS, frames)
    path.write_bytes(capture(timed))
    return path


def plain_rows(batches):
    """Returns each row of batches as a dict of plain values."""
    return [
        dict(zip(batch, row, strict=True))
        for batch in batches
        for row in zip(*(column.tolist() for column in batch.values()), strict=True)
    ]


def flows(path, **options):
    return plain_rows(tfe.numpy.FlowDataset(path, 512, **options))


def flows_on_both_sides(path, **options):
    return plain_rows(read_on_both_sides("FlowDataset", path, 512, **options)[0])


def assert_resumes_at_every_step(make):
    """`make` returns a NumPy source."""
    iterator, states, elements = iter(make()), [], []
    for element in iterator:
        states.append(iterator.get_state())
        elements.append(comparable(element))
    assert len(elements) > 3
    for done, state in enumerate(states, 1):
        resumed = iter(make())
        resumed.set_state(state)
        assert list(map(comparable, resumed)) == elements[done:]
