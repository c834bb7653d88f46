#!/bin/bash
# Type-checks the TensorRT backend against the real bindings of the oldest and newest TensorRT.
# The bindings import beside placeholder libraries, so this needs no GPU.
set -euo pipefail
venv=$(realpath "${1:?usage: $0 VENV}")
cd "$(dirname "$0")/.."

# The oldest TensorRT has no bindings for the newest Python.
uv() { PYENV_VERSION=3.10 UV_PYTHON=3.10 "$venv/bin/uv" --quiet "$@"; }

write_stubs() {
    local bindings=$1 work=$2 major=$3
    uv venv --allow-existing "$work/venv"
    uv pip install --python "$work/venv" --target "$work" "$bindings" numpy pybind11-stubgen
    for library in nvinfer nvinfer_plugin nvonnxparser; do
        nm -Du "$work/tensorrt_bindings/tensorrt.so" |
            awk '$2 ~ /^(create|get|initLib)[A-Z]|^_ZGTt/ { print "void " $2 "(void) {}" }' |
            cc -shared -x c - -o "$work/lib$library.so.$major"
    done
    LD_LIBRARY_PATH=$work PYTHONPATH=$work "$work/venv/bin/python" -m pybind11_stubgen \
        tensorrt_bindings.tensorrt --output-dir "$work/raw" --ignore-all-errors
    # Mends the generated signatures that are not Python, and declares the buffer protocol.
    mkdir -p "$work/stubs"
    sed -E -e '1i # mypy: ignore-errors' \
        -e 's/^( *def \w+)\(.*\b(in|from):.*\)/\1(self, *arguments)/' \
        -e 's/^( *def \w+)\(.* = [^,]*, \w+: [^=,]*(, .*)?\)( ->)/\1(self, *arguments)\3/' \
        -e '/^__all__/d' \
        -e '/^class IHostMemory/a\    def __buffer__(self, flags: int, /) -> memoryview: ...' \
        -e '$a __version__: str' \
        "$work/raw/tensorrt_bindings/tensorrt.pyi" >"$work/stubs/tensorrt.pyi"
}

for bindings in tensorrt-cu12-bindings==10.3.0 tensorrt-cu13-bindings==11.4.0.106; do
    version=${bindings#*==}
    work=$venv/tensorrt-$version
    [[ $work/stubs/tensorrt.pyi -nt $0 ]] || write_stubs "$bindings" "$work" "${version%%.*}"
    echo "TensorRT $version"
    MYPYPATH=$work/stubs "$venv/bin/mypy" --cache-dir "$work/cache" camfrn_ros/inference/trt
done
