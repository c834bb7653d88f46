# The defaults; edit a copy. `make docs` renders this file from camfrn_ros/node/settings.py.
/**:
  ros__parameters:
    # A shipped model's name, or a bundle's folder.
    model: "camfrn-rt"
    # auto takes TensorRT where it and a GPU are present. cpu-fp32 never uses INT8. (auto, tensorrt,
    # cpu, cpu-fp32)
    backend: "auto"
    # Threads of the CPU backend. 0 takes every core, up to 8. (0 to 256)
    threads: 0
    # compressed subscribes to the image topic's /compressed sibling. (raw, compressed)
    transport: "raw"
    # Bits that the camera fills in 16-bit messages. 0 infers them from the frames. (0 to 16)
    bit_depth: 0
    # The camera's width, to build the engine before going active. 0 if unknown. (0 to 8192)
    width: 0
    # The camera's height. Set it together with width. (0 to 8192)
    height: 0
    # Configure and activate without a lifecycle manager.
    autostart: true
    # Build the engine for width and height, then exit.
    build_only: false
    # Accept parameters that are not the node's, as in stacks with global ones.
    ignore_unknown: false
    # A result this many seconds past its frame's receipt is dropped. (0.001 to 60)
    max_age: 0.5
    # Seconds without a frame, or without a change in it, before an error. (0.1 to 600)
    silence_timeout: 2.0
    # Seconds that one frame may take before the process exits. (0.1 to 600)
    hang_timeout: 10.0
    # Seconds that an engine build may take before the process exits. (1 to 86400)
    build_timeout: 3600.0
    # The mean flare score above which diagnostics call the camera blinded. (0 to 1)
    blinded_score: 0.9
