<?xml version="1.0"?>
<package format="3">
  <name>camfrn_ros</name>
  <version>0.1.0</version>
  <description>Real-time flare and haze removal with semantic segmentation, for a vehicle's camera.</description>
  <maintainer email="maintainers@example.com">camfrn_ros maintainers</maintainer>
  <license>Apache-2.0</license>
  <license>Non-commercial (the weights in models/)</license>

  <exec_depend>rclpy</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>vision_msgs</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <!-- The other Python libraries go in a virtual environment: see docs/install.md. -->
  <exec_depend>python3-venv</exec_depend>

  <test_depend>lifecycle_msgs</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
