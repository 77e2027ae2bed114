"""The ways in which a shader that shadergen runs can differ from the one that users get."""

from typing import NamedTuple


class Variant(NamedTuple):
    # Shows where the driver cut a loop short, in place of the colour.
    checks_loops: bool = False
    # Draws the four bytes of one channel.
    shows_bits: bool = False
    # Lets no value be clipped unseen.
    is_watched: bool = False
    # Bakes in blocks, with values that are known to suit them.
    in_blocks: bool = False
    # Leaves a library unfiltered, since a CPU has no neighbouring pixels.
    is_for_cpu: bool = False
    # Avoid the faults of software drivers.
    anchors_loops: bool = False
    is_flat: bool = False
    moves_tables: bool = False
    # Avoids what naga cannot read in SPIR-V: the sizes of array textures, and atomics on images.
    is_for_naga: bool = False

    @property
    def needs_our_wrapper(self) -> bool:
        return self.checks_loops or self.shows_bits


AS_SHIPPED = Variant()
