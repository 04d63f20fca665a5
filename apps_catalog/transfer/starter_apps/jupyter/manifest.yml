name: Jupyter
category: Notebooks
description: JupyterLab or Jupyter Notebook on a compute node, in a folder of your choice.
