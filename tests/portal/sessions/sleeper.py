"""The app that these tests launch."""

APP = {
    "manifest.yml": "name: Sleeper\n",
    "form.yml": """\
cluster: "*"
form: [partition, secret, ending]
attributes:
  partition: {label: Partition, value: batch, display: true}
  secret: {widget: password_field, display: true}
  ending: {value: "sleep 600"}
""",
    "submit.yml.j2": """\
batch_connect: {template: basic}
script:
  wall_time: 3600
  native: ["--partition", "{{ partition }}", "--comment", "key:{{ secret }}"]
""",
    "template/script.sh.j2": "#!/bin/bash\necho 'hello <b>from</b> the job'\neval {{ ending }}\n",
    "template/data.txt": "copied as it is\n",
}
