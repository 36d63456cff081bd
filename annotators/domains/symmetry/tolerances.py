"""How near a detection must come, by the 2013 competition's rules where it has any."""

from typing import Final

AXIS_DEGREES: Final = 10.0
# Of the shorter of the two axes.
AXIS_DISTANCE: Final = 0.2
# Of the image's size, which we take to be its diagonal.
CENTRE_DISTANCE: Final = 0.025
# Of the shorter side of the tiles there. The paper gives none.
VERTEX_DISTANCE: Final = 0.25
