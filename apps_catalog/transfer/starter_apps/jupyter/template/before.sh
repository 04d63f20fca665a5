# The job script writes these two to connection.yml, and view.html reads them from there.
port=$(find_port) || clean_up 1
password=$(create_passwd 32)
export JUPYTER_TOKEN=$password
