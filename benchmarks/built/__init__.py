"""Models that are built so that the truth is known: the evidence lies where we put it."""

from benchmarks.built.resnets import twisted_resnets
from benchmarks.built.small_models import small
from benchmarks.built.truth import Built

__all__ = ["Built", "small", "twisted_resnets"]
