<?xml version="1.0"?>
<robot name="point-foot-biped-s41-0005">
  <material name="Shell"><color rgba="0.88 0.89 0.91 1"/></material>
  <material name="Accent"><color rgba="0.13 0.47 0.9 1"/></material>
  <material name="Motor"><color rgba="0.2 0.22 0.26 1"/></material>
  <material name="Metal"><color rgba="0.5 0.53 0.58 1"/></material>
  <material name="Rubber"><color rgba="0.1 0.1 0.12 1"/></material>
  <link name="trunk">
    <inertial>
      <origin xyz="0.00548548 0 0.0455905"/><mass value="3.02499"/>
      <inertia ixx="0.0095741" ixy="0" ixz="-0.000108073" iyy="0.00902726" iyz="0" izz="0.0117927"/>
    </inertial>
    <visual><origin xyz="0.00626912 0 0.0521035" rpy="0 0 0"/><geometry><box size="0.15647 0.160599 0.104207"/></geometry><material name="Shell"/></visual>
    <collision><origin xyz="0.00626912 0 0.0521035" rpy="0 0 0"/><geometry><box size="0.15647 0.160599 0.104207"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.0815791 0.123518 0.0593303"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0.00626912 0 0.104207" rpy="0 0 0"/><geometry><box size="0.0970112 0.0995715 0.0185407"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0.068857 0 0.0651293" rpy="0 0 0"/><geometry><box size="0.0391174 0.120449 0.0482058"/></geometry><material name="Rubber"/></visual>
    <visual><origin xyz="0.0884157 -0.0281049 0.0651293" rpy="0 1.5708 0"/><geometry><cylinder radius="0.0101974" length="0.00556221"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0.0884157 0.0281049 0.0651293" rpy="0 1.5708 0"/><geometry><cylinder radius="0.0101974" length="0.00556221"/></geometry><material name="Accent"/></visual>
  </link>
  <joint name="left_hip_roll_joint" type="revolute">
    <parent link="trunk"/><child link="left_hip_roll"/>
    <origin xyz="0 0.0617589 -0.0185407" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.45" upper="0.8" effort="7.07786" velocity="30.2686"/>
    <dynamics damping="0.00508685" friction="0.0246355"/>
  </joint>
  <link name="left_hip_roll">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.203194"/>
      <inertia ixx="0.0000894072" ixy="0" ixz="0" iyy="0.000108092" iyz="0" izz="0.000108092"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.0296651" length="0.0611843"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.0172058" length="0.0671174"/></geometry><material name="Accent"/></visual>
  </link>
  <joint name="left_hip_pitch_joint" type="revolute">
    <parent link="left_hip_roll"/><child link="left_hip_pitch"/>
    <origin xyz="0 0 -0.0315192" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.3" upper="1.8" effort="7.86429" velocity="30.2686"/>
    <dynamics damping="0.00565206" friction="0.0273728"/>
  </joint>
  <link name="left_hip_pitch">
    <inertial>
      <origin xyz="0 0 -0.0565899"/><mass value="0.513628"/>
      <inertia ixx="0.00185669" ixy="0" ixz="0" iyy="0.00184465" iyz="0" izz="0.000173656"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0296651" length="0.0611843"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0172058" length="0.0671174"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.0936306" rpy="0 0 0"/><geometry><box size="0.0373595 0.0337441 0.157596"/></geometry><material name="Shell"/></visual>
    <collision><origin xyz="0 0 -0.0936306" rpy="0 0 0"/><geometry><box size="0.0373595 0.0337441 0.157596"/></geometry></collision>
  </link>
  <joint name="left_knee_joint" type="revolute">
    <parent link="left_hip_pitch"/><child link="left_knee"/>
    <origin xyz="0 0 -0.185407" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.3" upper="0" effort="11.01" velocity="30.2686"/>
    <dynamics damping="0.00791288" friction="0.0383219"/>
  </joint>
  <link name="left_knee">
    <inertial>
      <origin xyz="0 0 -0.0571727"/><mass value="0.106015"/>
      <inertia ixx="0.00029732" ixy="0" ixz="0" iyy="0.00029713" iyz="0" izz="0.0000120443"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0180772" length="0.0349492"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0104848" length="0.0385647"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.0707428" rpy="0 0 0"/><geometry><box size="0.0301286 0.0277184 0.105207"/></geometry><material name="Shell"/></visual>
    <visual><origin xyz="0 0 -0.0906959" rpy="0 0 0"/><geometry><cylinder radius="0.00783345" length="0.181392"/></geometry><material name="Metal"/></visual>
  </link>
  <joint name="left_foot_joint" type="fixed">
    <parent link="left_knee"/><child link="left_foot"/>
    <origin xyz="0 0 -0.181392" rpy="0 0 0"/>
  </joint>
  <link name="left_foot">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.0252083"/>
      <inertia ixx="0.00000359504" ixy="0" ixz="0" iyy="0.00000359504" iyz="0" izz="0.00000359504"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0188821"/></geometry><material name="Rubber"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0188821"/></geometry></collision>
  </link>
  <joint name="right_hip_roll_joint" type="revolute">
    <parent link="trunk"/><child link="right_hip_roll"/>
    <origin xyz="0 -0.0617589 -0.0185407" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-0.45" upper="0.8" effort="7.07786" velocity="30.2686"/>
    <dynamics damping="0.00508685" friction="0.0246355"/>
  </joint>
  <link name="right_hip_roll">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.203194"/>
      <inertia ixx="0.0000894072" ixy="0" ixz="0" iyy="0.000108092" iyz="0" izz="0.000108092"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.0296651" length="0.0611843"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.0172058" length="0.0671174"/></geometry><material name="Accent"/></visual>
  </link>
  <joint name="right_hip_pitch_joint" type="revolute">
    <parent link="right_hip_roll"/><child link="right_hip_pitch"/>
    <origin xyz="0 0 -0.0315192" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.3" upper="1.8" effort="7.86429" velocity="30.2686"/>
    <dynamics damping="0.00565206" friction="0.0273728"/>
  </joint>
  <link name="right_hip_pitch">
    <inertial>
      <origin xyz="0 0 -0.0565899"/><mass value="0.513628"/>
      <inertia ixx="0.00185669" ixy="0" ixz="0" iyy="0.00184465" iyz="0" izz="0.000173656"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0296651" length="0.0611843"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0172058" length="0.0671174"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.0936306" rpy="0 0 0"/><geometry><box size="0.0373595 0.0337441 0.157596"/></geometry><material name="Shell"/></visual>
    <collision><origin xyz="0 0 -0.0936306" rpy="0 0 0"/><geometry><box size="0.0373595 0.0337441 0.157596"/></geometry></collision>
  </link>
  <joint name="right_knee_joint" type="revolute">
    <parent link="right_hip_pitch"/><child link="right_knee"/>
    <origin xyz="0 0 -0.185407" rpy="0 0 0"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="2.3" effort="11.01" velocity="30.2686"/>
    <dynamics damping="0.00791288" friction="0.0383219"/>
  </joint>
  <link name="right_knee">
    <inertial>
      <origin xyz="0 0 -0.0571727"/><mass value="0.106015"/>
      <inertia ixx="0.00029732" ixy="0" ixz="0" iyy="0.00029713" iyz="0" izz="0.0000120443"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0180772" length="0.0349492"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0104848" length="0.0385647"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.0707428" rpy="0 0 0"/><geometry><box size="0.0301286 0.0277184 0.105207"/></geometry><material name="Shell"/></visual>
    <visual><origin xyz="0 0 -0.0906959" rpy="0 0 0"/><geometry><cylinder radius="0.00783345" length="0.181392"/></geometry><material name="Metal"/></visual>
  </link>
  <joint name="right_foot_joint" type="fixed">
    <parent link="right_knee"/><child link="right_foot"/>
    <origin xyz="0 0 -0.181392" rpy="0 0 0"/>
  </joint>
  <link name="right_foot">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.0252083"/>
      <inertia ixx="0.00000359504" ixy="0" ixz="0" iyy="0.00000359504" iyz="0" izz="0.00000359504"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0188821"/></geometry><material name="Rubber"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0188821"/></geometry></collision>
  </link>
</robot>
