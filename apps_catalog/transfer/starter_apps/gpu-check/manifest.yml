name: GPU check
category: Tools
description: A short job that prints the node, cores and GPU that it was given.
