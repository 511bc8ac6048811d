#!/usr/bin/env bash
# Gradescope runs this once, to build the image. Its own python3 is too old and must stay.
set -euo pipefail
cd "$(dirname "$0")"
export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install -y libseccomp2 python3-pip

# Outside this folder, so that the unprivileged user can read the standard library.
export UV_PYTHON_INSTALL_DIR=/opt/gridwalk-python
if python3 -m pip install --target .uv uv && .uv/bin/uv venv --managed-python --python 3.12 --seed venv; then
    chmod -R a+rX "$UV_PYTHON_INSTALL_DIR"
else
    echo "No Python could be downloaded: taking the distribution's python3.11."
    apt-get install -y python3.11 python3.11-venv
    /usr/bin/python3.11 -m venv --clear venv
fi
venv/bin/python -m pip install -r requirements.txt
venv/bin/python -m compileall -q grader
