"""A FAKE GPU: host memory stands for device memory, and ONNX Runtime for an engine.

It keeps the parts of CUDA's contract that the runner relies on. Work on a stream happens only when
the stream is synchronised, and captured work only when its graph is launched. It shows that the
runner's logic is sound, and nothing about a real device.
"""

import ctypes
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime as ort
from cuda.bindings import runtime

STATUS = runtime.cudaError_t
OK = STATUS.cudaSuccess
CAPTURE_MODE = runtime.cudaStreamCaptureMode.cudaStreamCaptureModeThreadLocal


class FakeCuda:
    def __init__(self):
        self.memory, self.pinned = {}, set()
        self.queue, self.captured = [], None
        self.launches, self.downloaded = 0, 0
        self.can_capture, self.status = True, OK

    def __getattr__(self, name):
        """The enumerations are the real ones. A call that is not faked fails for lack of a GPU."""
        return getattr(runtime, name)

    def submit(self, work):
        (self.queue if self.captured is None else self.captured).append(work)

    def cudaGetDeviceCount(self):
        return OK, 1

    def cudaGetDevice(self):
        return OK, 0

    def cudaGetDeviceProperties(self, device):
        return OK, SimpleNamespace(name=b"Fake\0", major=8, minor=7, multiProcessorCount=8)

    def cudaGetLastError(self):
        return (OK,)

    def cudaMalloc(self, size):
        block = ctypes.create_string_buffer(size)
        self.memory[ctypes.addressof(block)] = block
        return OK, ctypes.addressof(block)

    def cudaMallocHost(self, size):
        _, address = self.cudaMalloc(size)
        self.pinned.add(address)
        return OK, address

    def cudaFree(self, address):
        del self.memory[address]
        self.pinned.discard(address)

    cudaFreeHost = cudaFree

    def cudaStreamCreateWithFlags(self, flags):
        return OK, 7

    def cudaMemcpyAsync(self, to, source, size, kind, stream):
        down = kind == runtime.cudaMemcpyKind.cudaMemcpyDeviceToHost
        assert (to in self.pinned, source in self.pinned) == (down, not down)

        def copy():
            ctypes.memmove(to, source, size)
            self.downloaded += size * down

        self.submit(copy)
        return (OK,)

    def cudaStreamSynchronize(self, stream):
        assert self.captured is None
        while self.queue:
            self.queue.pop(0)()
        return (self.status,)

    def cudaStreamBeginCapture(self, stream, mode):
        assert mode == CAPTURE_MODE
        self.captured = []
        return (OK,)

    def cudaStreamEndCapture(self, stream):
        graph, self.captured = self.captured, None
        return (OK, graph) if self.can_capture else (STATUS.cudaErrorStreamCaptureInvalidated, None)

    def cudaGraphInstantiate(self, graph, flags):
        return OK, tuple(graph)

    def cudaGraphLaunch(self, executable, stream):
        self.launches += 1
        self.queue += executable
        return (OK,)

    def cudaStreamDestroy(self, handle):
        return (OK,)

    cudaGraphDestroy = cudaGraphExecDestroy = cudaStreamDestroy


class FakeEngine:
    """Both an engine and its execution context. It is deserialised from an ONNX graph."""

    def __init__(self, gpu, trt, serialised):
        self.gpu, self.trt, self.addresses, self.has_run = gpu, trt, {}, False
        self.session = ort.InferenceSession(serialised, providers=["CPUExecutionProvider"])
        self.outputs = [output.name for output in self.session.get_outputs()]
        self.num_io_tensors = 1 + len(self.outputs)
        tensors = onnx.load_from_string(serialised).graph.initializer
        self.is_fp16 = any(tensor.data_type == onnx.TensorProto.FLOAT16 for tensor in tensors)

    def create_execution_context(self):
        return self

    def infer(self, image):
        return dict(zip(self.outputs, self.session.run(None, {"image": image}), strict=True))

    def set_input_shape(self, name, dims):
        image = np.zeros(tuple(dims), np.uint8)
        self.examples = {name: image} | self.infer(image)
        return True

    def get_tensor_name(self, index):
        return ["image", *self.outputs][index]

    def get_tensor_shape(self, name):
        return self.trt.Dims(self.examples[name].shape)

    def get_tensor_dtype(self, name):
        types = self.trt.DataType
        return types.UINT8 if self.examples[name].dtype == np.uint8 else types.FLOAT

    def set_tensor_address(self, name, address):
        self.addresses[name] = address
        return True

    def tensor(self, name):
        like = self.examples[name]
        return np.frombuffer(self.gpu.memory[self.addresses[name]], like.dtype).reshape(like.shape)

    def execute_async_v3(self, stream):
        assert self.has_run or self.gpu.captured is None, "a first enqueue cannot be captured"
        self.has_run = True
        self.gpu.submit(self.execute)
        return True

    def execute(self):
        for name, values in self.infer(self.tensor("image")).items():
            self.tensor(name)[:] = 0 if self.gpu.is_wrong(self) else values
