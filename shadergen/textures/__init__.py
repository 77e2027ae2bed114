"""Sizes, texel formats and the files that hold pictures and volumes."""
