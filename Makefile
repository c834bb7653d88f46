# Each target sets itself up in a virtual environment. A sourced ROS is used if there is one.
ifdef ROS_DISTRO
# Its rclpy is built for the system's Python, whatever .python-version tells pyenv.
PYTHON ?= PYENV_VERSION=system python3
endif
PYTHON ?= $(or $(shell command -v python$(file < .python-version)),python3)
VENV ?= .venv$(if $(ROS_DISTRO),-$(ROS_DISTRO))
PIP = $(VENV)/bin/python -m pip install --quiet
OLDEST = .venv-oldest
UV = $(VENV)/bin/uv --quiet
SHELL = bash
# Read by the shell from the environment, so that a path may hold any character.
override INPUT := $(value INPUT)
export INPUT

.PHONY: demo test test-oldest lint docs setup
demo: $(VENV)/.runtime
	$(VENV)/bin/camfrn demo --overwrite --out demo/demo.mp4 -- $${INPUT:+"$$INPUT"}

# ROS's own pytest plugins need the older pytest that ROS came with.
test: $(VENV)/.test
	PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(VENV)/bin/pytest $(ARGS)

# uv finds a Python 3.10, through pyenv too, or else downloads one.
test-oldest: $(VENV)/.lint
	PYENV_VERSION=3.10 $(UV) venv --allow-existing --python 3.10 $(OLDEST)
	$(UV) pip install --python $(OLDEST) --editable . \
		--requirement requirements/ros-wheels.txt --requirement requirements/oldest.txt
	$(OLDEST)/bin/pytest -p no:cacheprovider test/{imaging,synthesis,inference,recordings,evaluation,node} $(ARGS)

lint: $(VENV)/.lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	tools/check_tensorrt_api.sh $(VENV)

setup: $(VENV)/.lint

docs: $(VENV)/.runtime
	$(VENV)/bin/python tools/render_parameters.py

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(if $(ROS_DISTRO),--system-site-packages) $(VENV)

$(VENV)/.runtime: $(VENV)/pyvenv.cfg setup.py requirements/ros-wheels.txt
	$(PIP) --prefer-binary --editable . $(if $(ROS_DISTRO),,--requirement requirements/ros-wheels.txt)
	touch $@

$(VENV)/.test: $(VENV)/.runtime requirements/test.txt
	$(PIP) --editable '.[train]' --requirement requirements/test.txt
	touch $@

$(VENV)/.lint: $(VENV)/.test requirements/lint.txt
	$(PIP) --requirement requirements/lint.txt
	touch $@
