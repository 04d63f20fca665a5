name: MATLAB
category: Desktops
description: MATLAB's own window on a compute node, or GNU Octave where MATLAB is not installed.
