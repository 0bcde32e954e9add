<?xml version="1.0"?>
<robot name="point-foot-biped-s41-0000">
  <material name="Shell"><color rgba="0.88 0.89 0.91 1"/></material>
  <material name="Accent"><color rgba="0.96 0.47 0.12 1"/></material>
  <material name="Motor"><color rgba="0.2 0.22 0.26 1"/></material>
  <material name="Metal"><color rgba="0.5 0.53 0.58 1"/></material>
  <material name="Rubber"><color rgba="0.1 0.1 0.12 1"/></material>
  <link name="trunk">
    <inertial>
      <origin xyz="0.00205048 0 0.119992"/><mass value="14.7181"/>
      <inertia ixx="0.199862" ixy="0" ixz="-0.000517326" iyy="0.146044" iyz="0" izz="0.121759"/>
    </inertial>
    <visual><origin xyz="0.00234341 0 0.137134" rpy="0 0 0"/><geometry><box size="0.172504 0.273509 0.274268"/></geometry><material name="Shell"/></visual>
    <collision><origin xyz="0.00234341 0 0.137134" rpy="0 0 0"/><geometry><box size="0.172504 0.273509 0.274268"/></geometry></collision>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.114952 0.221258 0.0836014"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0.00234341 0 0.274268" rpy="0 0 0"/><geometry><box size="0.106953 0.169575 0.0261254"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0.0713452 0 0.171417" rpy="0 0 0"/><geometry><box size="0.0431261 0.205131 0.0679261"/></geometry><material name="Rubber"/></visual>
    <visual><origin xyz="0.0929082 -0.047864 0.171417" rpy="0 1.5708 0"/><geometry><cylinder radius="0.014369" length="0.00783763"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0.0929082 0.047864 0.171417" rpy="0 1.5708 0"/><geometry><cylinder radius="0.014369" length="0.00783763"/></geometry><material name="Accent"/></visual>
  </link>
  <joint name="right_hip_roll_joint" type="revolute">
    <parent link="trunk"/><child link="right_hip_roll"/>
    <origin xyz="0 -0.110629 -0.0261254" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.45" effort="67.3351" velocity="25.6812"/>
    <dynamics damping="0.126136" friction="0.518292"/>
  </joint>
  <link name="right_hip_roll">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.912856"/>
      <inertia ixx="0.000797515" ixy="0" ixz="0" iyy="0.000964184" iyz="0" izz="0.000964184"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.0418007" length="0.0862139"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.0242444" length="0.094574"/></geometry><material name="Accent"/></visual>
  </link>
  <joint name="right_hip_pitch_joint" type="revolute">
    <parent link="right_hip_roll"/><child link="right_hip_pitch"/>
    <origin xyz="0 0 -0.0444132" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.8" upper="1.3" effort="74.8168" velocity="25.6812"/>
    <dynamics damping="0.140151" friction="0.575879"/>
  </joint>
  <link name="right_hip_pitch">
    <inertial>
      <origin xyz="0 0 -0.07974"/><mass value="2.3075"/>
      <inertia ixx="0.0165617" ixy="0" ixz="0" iyy="0.0164544" iyz="0" izz="0.00154901"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0418007" length="0.0862139"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0242444" length="0.094574"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.131933" rpy="0 0 0"/><geometry><box size="0.0526427 0.0475483 0.222066"/></geometry><material name="Shell"/></visual>
    <collision><origin xyz="0 0 -0.131933" rpy="0 0 0"/><geometry><box size="0.0526427 0.0475483 0.222066"/></geometry></collision>
  </link>
  <joint name="right_knee_joint" type="revolute">
    <parent link="right_hip_pitch"/><child link="right_knee"/>
    <origin xyz="0 0 -0.261254" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="2.3" effort="104.743" velocity="25.6812"/>
    <dynamics damping="0.196212" friction="0.806231"/>
  </joint>
  <link name="right_knee">
    <inertial>
      <origin xyz="0 0 -0.0908607"/><mass value="0.490379"/>
      <inertia ixx="0.00337734" ixy="0" ixz="0" iyy="0.00337564" iyz="0" izz="0.000108294"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0254723" length="0.0492464"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0147739" length="0.0543409"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.110562" rpy="0 0 0"/><geometry><box size="0.0424538 0.0390575 0.164426"/></geometry><material name="Shell"/></visual>
    <visual><origin xyz="0 0 -0.141747" rpy="0 0 0"/><geometry><cylinder radius="0.011038" length="0.283493"/></geometry><material name="Metal"/></visual>
  </link>
  <joint name="right_foot_joint" type="fixed">
    <parent link="right_knee"/><child link="right_foot"/>
    <origin xyz="0 0 -0.283493" rpy="0 0 0"/>
  </joint>
  <link name="right_foot">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.122651"/>
      <inertia ixx="0.0000402716" ixy="0" ixz="0" iyy="0.0000402716" iyz="0" izz="0.0000402716"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0286506"/></geometry><material name="Rubber"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0286506"/></geometry></collision>
  </link>
  <joint name="left_hip_roll_joint" type="revolute">
    <parent link="trunk"/><child link="left_hip_roll"/>
    <origin xyz="0 0.110629 -0.0261254" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.45" upper="0.8" effort="67.3351" velocity="25.6812"/>
    <dynamics damping="0.126136" friction="0.518292"/>
  </joint>
  <link name="left_hip_roll">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.912856"/>
      <inertia ixx="0.000797515" ixy="0" ixz="0" iyy="0.000964184" iyz="0" izz="0.000964184"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.0418007" length="0.0862139"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 1.5708 0"/><geometry><cylinder radius="0.0242444" length="0.094574"/></geometry><material name="Accent"/></visual>
  </link>
  <joint name="left_hip_pitch_joint" type="revolute">
    <parent link="left_hip_roll"/><child link="left_hip_pitch"/>
    <origin xyz="0 0 -0.0444132" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1.8" upper="1.3" effort="74.8168" velocity="25.6812"/>
    <dynamics damping="0.140151" friction="0.575879"/>
  </joint>
  <link name="left_hip_pitch">
    <inertial>
      <origin xyz="0 0 -0.07974"/><mass value="2.3075"/>
      <inertia ixx="0.0165617" ixy="0" ixz="0" iyy="0.0164544" iyz="0" izz="0.00154901"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0418007" length="0.0862139"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0242444" length="0.094574"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.131933" rpy="0 0 0"/><geometry><box size="0.0526427 0.0475483 0.222066"/></geometry><material name="Shell"/></visual>
    <collision><origin xyz="0 0 -0.131933" rpy="0 0 0"/><geometry><box size="0.0526427 0.0475483 0.222066"/></geometry></collision>
  </link>
  <joint name="left_knee_joint" type="revolute">
    <parent link="left_hip_pitch"/><child link="left_knee"/>
    <origin xyz="0 0 -0.261254" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="2.3" effort="104.743" velocity="25.6812"/>
    <dynamics damping="0.196212" friction="0.806231"/>
  </joint>
  <link name="left_knee">
    <inertial>
      <origin xyz="0 0 -0.0908607"/><mass value="0.490379"/>
      <inertia ixx="0.00337734" ixy="0" ixz="0" iyy="0.00337564" iyz="0" izz="0.000108294"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0254723" length="0.0492464"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0147739" length="0.0543409"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.110562" rpy="0 0 0"/><geometry><box size="0.0424538 0.0390575 0.164426"/></geometry><material name="Shell"/></visual>
    <visual><origin xyz="0 0 -0.141747" rpy="0 0 0"/><geometry><cylinder radius="0.011038" length="0.283493"/></geometry><material name="Metal"/></visual>
  </link>
  <joint name="left_foot_joint" type="fixed">
    <parent link="left_knee"/><child link="left_foot"/>
    <origin xyz="0 0 -0.283493" rpy="0 0 0"/>
  </joint>
  <link name="left_foot">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.122651"/>
      <inertia ixx="0.0000402716" ixy="0" ixz="0" iyy="0.0000402716" iyz="0" izz="0.0000402716"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0286506"/></geometry><material name="Rubber"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0286506"/></geometry></collision>
  </link>
</robot>
