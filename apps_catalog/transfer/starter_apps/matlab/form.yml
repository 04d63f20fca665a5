cluster: "*"
form:
  - version
  - bc_num_hours
  - [cores, memory]
  - gpu
  - [gpus, gpu_type]
  - [nodes, feature]
  - [bc_account, bc_queue]
attributes:
  version:
    widget: select
    label: Version
    help: Where MATLAB is not installed, GNU Octave opens in its place.
    display: true
    # Each value is a module's name. Change them to those of your site.
    options:
      - [Default, matlab]
      - [R2025a, matlab/R2025a]
      - [R2024b, matlab/R2024b]
      - [GNU Octave, octave]
  cores:
    widget: number_field
    label: Cores
    value: 2
    min: 1
    max: 128
    required: true
  memory:
    widget: number_field
    label: Memory (GB)
    value: 8
    min: 1
    max: 2048
    required: true
  gpu:
    widget: check_box
    label: Use a GPU
    html_options:
      data:
        hide-gpus-when-un-checked: true
        hide-gpu-type-when-un-checked: true
  gpus:
    widget: number_field
    label: GPUs
    value: 1
    min: 1
    max: 8
    required: true
  gpu_type:
    widget: select
    label: GPU type
    options_from: gpu_types
    include_blank: Any
  nodes:
    widget: number_field
    label: Nodes
    help: Cores, memory and GPUs count for each node.
    value: 1
    min: 1
    max: 64
    required: true
  feature:
    widget: select
    label: Node feature
    options_from: features
    include_blank: Any
  bc_account:
    options_from: accounts
    include_blank: Default
  bc_queue:
    options_from: queues
    include_blank: Default
    value: ""
