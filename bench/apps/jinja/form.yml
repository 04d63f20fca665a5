cluster: "*"
form:
  - version
  - partition
  - bc_account
  - bc_num_hours
  - cores
  - memory
  - gpu
  - gpus
  - gpu_type
  - bc_email_on_started
attributes:
  version:
    widget: select
    label: Version
    options: ["4.2", "4.3", "4.4"]
  partition:
    widget: select
    label: Partition
    options:
      - [Batch, batch, data-max-bc-num-hours: 48]
      - [Debug, debug, data-max-bc-num-hours: 1]
  cores:
    widget: number_field
    label: Cores
    value: 4
    min: 1
    max: 28
  memory:
    widget: number_field
    label: Memory (MB)
    help: For the whole job.
    value: 500
    min: 100
    max: 2000000
  gpu:
    widget: check_box
    label: Use GPUs
    html_options:
      data:
        hide-gpus-when-un-checked: true
        hide-gpu-type-when-un-checked: true
  gpus:
    widget: number_field
    label: GPUs
    value: 1
    min: 1
    max: 2
  gpu_type:
    widget: select
    label: GPU type
    options: [a100, v100]
