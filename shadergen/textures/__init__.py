"""The files that hold pictures and volumes, and arrays of texels."""
