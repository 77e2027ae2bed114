"""Tree-to-tree passes: one file for each thing that some target lacks."""
