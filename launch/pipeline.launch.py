"""Starts the perception node, and optionally a replayed camera and RViz."""

from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

PACKAGE = "camfrn_ros"
# The node's exit status when it cannot start.
FAILED_START = 2
ARGUMENTS = {
    "image_topic": ("camera/image_raw", "The camera's topic. A relative one is in the namespace."),
    "camera_info_topic": ("", "The camera's calibration. By default, the image topic's sibling."),
    "namespace": ("", "The node's namespace."),
    "params_file": ("", "A parameter file, such as an edited copy of config/camfrn.param.yaml."),
    "source": ("", "A bag, video or folder to replay, in a loop, as the camera."),
    "source_topic": ("", "The camera's topic in a source bag that has several."),
    "rviz": ("false", "Start RViz with the shipped layout."),
}
# Arguments that, when given, set the parameter of the same name over `params_file`.
PARAMETERS = {
    "model": str,
    "backend": str,
    "transport": str,
    "width": int,
    "height": int,
    "autostart": bool,
    "build_only": bool,
    "use_sim_time": bool,
}


def first_start_must_succeed() -> Any:
    """A wrong model or parameter ends the launch. Later exits only respawn the node."""
    exits = []

    def on_exit(event: Any, context: LaunchContext) -> None:
        exits.append(event.returncode)
        if exits == [FAILED_START]:
            raise RuntimeError("camfrn could not start; its error is above")

    return on_exit


def replay_must_last(event: Any, context: LaunchContext) -> None:
    if not context.is_shutdown:
        raise RuntimeError("the source cannot be replayed; its error is above")


def processes(context: LaunchContext) -> list[Any]:
    value = {name: LaunchConfiguration(name).perform(context) for name in (*ARGUMENTS, *PARAMETERS)}
    namespace = value["namespace"] or None
    parameters: list[Any] = []
    if value["params_file"]:
        # launch_ros would pass over a missing file with a warning.
        parameters.append(str(Path(value["params_file"]).expanduser().resolve(strict=True)))
    for name, kind in PARAMETERS.items():
        if value[name]:
            parameters.append({name: ParameterValue(LaunchConfiguration(name), value_type=kind)})
    remappings = [("~/input/image", value["image_topic"])]
    if value["camera_info_topic"]:
        remappings.append(("~/input/camera_info", value["camera_info_topic"]))
    actions = [
        Node(
            package=PACKAGE,
            executable="perception_node",
            name="camfrn",
            namespace=namespace,
            parameters=parameters,
            remappings=remappings,
            output="screen",
            respawn=value["build_only"].lower() not in ("true", "1"),
            respawn_delay=1.0,
            on_exit=first_start_must_succeed(),
        )
    ]
    if value["source"]:
        # As ROS resolves it: an absolute topic or namespace discards what comes before it.
        outer = context.launch_configurations.get("ros_namespace", "")
        topic = Path("/", outer, value["namespace"], value["image_topic"])
        command = [
            str(Path(get_package_prefix(PACKAGE), "lib", PACKAGE, "camfrn")),
            "replay",
            "--loop",
        ]
        command += [f"--to={topic}", f"--topic={value['source_topic']}", "--", value["source"]]
        actions.append(
            ExecuteProcess(cmd=command, name="replay", output="screen", on_exit=replay_must_last)
        )
    if value["rviz"].lower() in ("true", "1"):
        layout = str(Path(get_package_share_directory(PACKAGE), "config", "camfrn.rviz"))
        actions.append(
            Node(
                package="rviz2",
                executable="rviz2",
                namespace=namespace,
                arguments=["-d", layout],
                remappings=[("camera/image_raw", value["image_topic"])],
            )
        )
    return actions


def generate_launch_description() -> LaunchDescription:
    arguments = ARGUMENTS | {name: ("", f"Sets the parameter {name}.") for name in PARAMETERS}
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=processes)])
