"""Open the service for a process: its encoder, its store and its broker."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from minutestream.models.encoder import Encoder
from minutestream.models.heads import load_heads
from minutestream.privacy.masking import mask_logs
from minutestream.service.home import Home
from minutestream.service.service import Grounds, Reporter, Service
from minutestream.service.through_kafka import through_kafka
from minutestream.settings import Settings
from minutestream.streams.step import Step


def encoder_for(settings: Settings, reporter: Reporter) -> Encoder:
    heads = load_heads(settings.heads)
    return Encoder(heads.encoder, settings.encoder, heads.probe_vectors, reporter.working, settings.encoder_precision)


def step_for(settings: Settings, reporter: Reporter) -> Step:
    mask_logs()
    encoder, heads = encoder_for(settings, reporter), load_heads(settings.heads)
    return Step(encoder, heads, rewrites=bool(settings.writers), notify=reporter.working)


@contextmanager
def open_service(
    settings: Settings, reporter: Reporter, *, stays: bool = False, encodes: bool = False
) -> Iterator[Service]:
    with ExitStack() as stack:
        home = Home(settings, step := step_for(settings, reporter), stack, may_hold=not (stays and settings.kafka))
        if encodes and not (settings.kafka or home.is_shared()):
            step.load_early()
        kafka = stack.enter_context(through_kafka(settings)) if settings.kafka else None
        service = Service(settings, Grounds.of(settings, step, home, kafka), reporter)
        service.apply_retention()
        yield service
        home.drain()
