"""Trains the networks of camfrn_ros, and exports them as bundles."""

import os

# Pretrained encoders come from the Hugging Face Hub, which needs to hear nothing else.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
