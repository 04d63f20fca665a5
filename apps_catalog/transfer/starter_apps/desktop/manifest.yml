name: Desktop
category: Desktops
description: An Xfce desktop on a compute node, with a terminal and a file manager.
