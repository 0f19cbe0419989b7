"""Each module here is one section of the report, in both formats.

It has `PLACE`, a number that orders the sections, and `build(study) -> Section`. A section with no blocks is left out.
The key findings have the place 0.
"""
