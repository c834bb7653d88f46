"""Declares `Settings` as ROS parameters, and keeps the two in step."""

import difflib
from collections.abc import Callable
from typing import Any

from pydantic import ValidationError
from rcl_interfaces.msg import (
    FloatingPointRange,
    IntegerRange,
    ParameterDescriptor,
    SetParametersResult,
)
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.qos import QoSPolicyKind
from rclpy.qos_overriding_options import QoSOverridingOptions

from camfrn_ros.errors import CamfrnError, explain
from camfrn_ros.node.settings import SCHEMA, Settings

QOS_PREFIX = "qos_overrides."
BUILT_IN = ("use_sim_time", "start_type_description_service")
QOS_POLICIES = {kind.name.lower(): kind for kind in QoSPolicyKind}


class ParameterError(CamfrnError):
    """A parameter is unknown, or its value is wrong."""


def given(node: Node) -> dict[str, Any]:
    """What files and the command line set. rclpy has no public view of undeclared ones."""
    return {name: parameter.value for name, parameter in node._parameter_overrides.items()}


def descriptor(schema: dict[str, Any]) -> ParameterDescriptor:
    # `Settings` checks the types, and unlike rclpy takes 1 where 1.0 is meant.
    described = ParameterDescriptor(description=schema["description"], dynamic_typing=True)
    if "enum" in schema:
        described.additional_constraints = f"One of {', '.join(schema['enum'])}."
    elif schema["type"] == "integer":
        described.integer_range = [
            IntegerRange(from_value=schema["minimum"], to_value=schema["maximum"])
        ]
    elif schema["type"] == "number":
        low, high = float(schema["minimum"]), float(schema["maximum"])
        described.floating_point_range = [FloatingPointRange(from_value=low, to_value=high)]
    return described


def validated(values: dict[str, Any]) -> Settings:
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise ParameterError(f"parameter {explain(error)}") from error


def refuse_unknown(names: list[str]) -> None:
    for name in names:
        is_qos = name.startswith(QOS_PREFIX) and name.rpartition(".")[2] in QOS_POLICIES
        if name not in SCHEMA and name not in BUILT_IN and not is_qos:
            hints = difflib.get_close_matches(name, SCHEMA, 1)
            advice = (
                f"did you mean {hints[0]}?"
                if hints
                else "set ignore_unknown if it is another node's"
            )
            raise ParameterError(f"unknown parameter {name!r}: {advice}")


def qos_overrides(node: Node, topic: str, entity: str) -> QoSOverridingOptions:
    """Only the policies that the user set. rclpy would pin the others at their first values."""
    prefix = f"{QOS_PREFIX}{node.resolve_topic_name(topic)}.{entity}."
    kinds = [kind for name, kind in QOS_POLICIES.items() if prefix + name in given(node)]
    return QoSOverridingOptions(kinds)


class Parameters:
    """`current` is replaced whole, so any thread may read it."""

    def __init__(self, node: Node, is_configured: Callable[[], bool]) -> None:
        self.is_configured = is_configured
        self.current = validated(given(node))
        if not self.current.ignore_unknown:
            refuse_unknown(list(given(node)))
        for name, value in self.current:
            node.declare_parameter(name, value, descriptor(SCHEMA[name]), ignore_override=True)
        node.add_on_set_parameters_callback(self.on_set)

    def on_set(self, parameters: list[Parameter]) -> SetParametersResult:
        changes = {each.name: each.value for each in parameters if each.name in SCHEMA}
        try:
            updated = validated(dict(self.current) | changes)
        except ParameterError as error:
            return SetParametersResult(successful=False, reason=str(error))
        for name, value in changes.items():
            if (
                self.is_configured()
                and not SCHEMA[name]["live"]
                and value != getattr(self.current, name)
            ):
                reason = f"{name} changes only while the node is unconfigured"
                return SetParametersResult(successful=False, reason=reason)
        self.current = updated
        return SetParametersResult(successful=True)
