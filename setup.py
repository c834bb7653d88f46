"""One ament_python package that pip also installs. colcon reads its metadata from here."""

import os
import sys
from pathlib import Path

from setuptools import find_packages, setup

NAME = "camfrn_ros"
# colcon's --symlink-install runs a link to this file, from another folder.
ROOT = Path(__file__).resolve().parent
# A Jetson has its own TensorRT, OpenCV and NumPy 1, which must stay the ones in use.
JETSON, ELSEWHERE = "'tegra' in platform_release", "'tegra' not in platform_release"
DATA = {
    f"{NAME}.data.models": "models",
    f"{NAME}.data.recipes": "training/recipes",
    f"{NAME}.data.config": "config",
}
# A linked install reads them where they are, in the checkout.
if Path(__file__).is_symlink():
    DATA = {}

# The system's colcon would point the executables at the system's Python, which lacks our libraries.
if venv := os.environ.get("VIRTUAL_ENV"):
    sys.executable = str(Path(venv, "bin", "python"))

setup(
    name=NAME,
    version="0.1.0",
    description="Real-time flare and haze removal with semantic segmentation, for ROS 2",
    license="Apache-2.0 for the code; the weights are for non-commercial use",
    python_requires=">=3.10",
    packages=[
        *find_packages(str(ROOT), include=[NAME, f"{NAME}.*"]),
        *find_packages(str(ROOT / "training"), include=["camfrn_training", "camfrn_training.*"]),
        *DATA,
    ],
    package_dir={"camfrn_training": "training/camfrn_training", **DATA},
    package_data={NAME: ["py.typed", "*/*.j2"], **{package: ["*.*", "*/*.*"] for package in DATA}},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", ["launch/pipeline.launch.py"]),
        (f"share/{NAME}/config", [f"config/{path.name}" for path in ROOT.glob("config/*")]),
    ],
    install_requires=[
        "av>=14.1",
        "jinja2>=3",
        "numpy>=1.24",
        f"numpy<2; {JETSON}",
        "onnx>=1.17",
        "onnxruntime>=1.20",
        f"opencv-python-headless>=4.8; {ELSEWHERE}",
        "pillow>=9",
        "pydantic>=2.5",
        "pyyaml>=5.4",
        "rosbags>=0.11",
        "tqdm>=4.64",
        "typer>=0.15",
    ],
    extras_require={
        "gpu": [
            f"tensorrt>=10.3,<12; {ELSEWHERE}",
            "cuda-bindings>=12.8",
            f"cuda-bindings<13; {JETSON}",
        ],
        "train": [
            "accelerate>=1",
            "matplotlib",
            "onnxscript>=0.5",
            "safetensors",
            "scipy",
            "segmentation-models-pytorch>=0.5",
            "timm>=1.0.9",
            "torch>=2.9",
            "torchmetrics>=1.6",
        ],
    },
    entry_points={
        "console_scripts": [
            f"camfrn = {NAME}.cli:main",
            f"perception_node = {NAME}.node.__main__:main",
        ]
    },
    zip_safe=False,
)
