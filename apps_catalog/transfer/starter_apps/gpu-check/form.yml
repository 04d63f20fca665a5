cluster: "*"
form:
  - gpu
  - cores
  - bc_account
  - bc_queue
attributes:
  gpu:
    widget: check_box
    label: Use a GPU
    display: true
  cores:
    widget: number_field
    label: Cores
    value: 1
    min: 1
    max: 128
    required: true
  bc_account:
    options_from: accounts
    include_blank: Default
  bc_queue:
    options_from: queues
    include_blank: Default
    value: ""
