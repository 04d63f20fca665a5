cluster: "*"
form: [python, program, seconds]
attributes:
  python:
    value: python3
  program:
    help: A web server, which is given its port. With none, Python's own.
  seconds:
    widget: number_field
    help: How long the app takes to start.
    value: 0
    step: 0.01
