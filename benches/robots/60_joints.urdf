<?xml version="1.0"?>
<robot name="quadruped-s41-0000">
  <material name="Shell"><color rgba="0.88 0.89 0.91 1"/></material>
  <material name="Accent"><color rgba="0.98 0.73 0.1 1"/></material>
  <material name="Motor"><color rgba="0.2 0.22 0.26 1"/></material>
  <material name="Metal"><color rgba="0.5 0.53 0.58 1"/></material>
  <material name="Rubber"><color rgba="0.1 0.1 0.12 1"/></material>
  <link name="trunk">
    <inertial>
      <origin xyz="-0.000992891 0 0.0023501"/><mass value="9.16951"/>
      <inertia ixx="0.0639639" ixy="0" ixz="-0.00271408" iyy="0.128376" iyz="0" izz="0.168398"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.342963 0.269823 0.125433"/></geometry><material name="Shell"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.342963 0.269823 0.125433"/></geometry></collision>
    <visual><origin xyz="-0.0352593 0 -0.0156791" rpy="0 0 0"/><geometry><box size="0.18863 0.280616 0.0564449"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0.0603752" rpy="0 0 0"/><geometry><box size="0.563042 0.218315 0.0398015"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><box size="0.544312 0.157443 0.0878031"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0.304934 0 0.0280952" rpy="0 0 0"/><geometry><box size="0.079603 0.17149 0.0889681"/></geometry><material name="Shell"/></visual>
    <visual><origin xyz="0.328346 0 0.0280952" rpy="0 0 0"/><geometry><box size="0.0398015 0.140622 0.0489324"/></geometry><material name="Rubber"/></visual>
    <visual><origin xyz="0.347077 -0.0360129 0.0280952" rpy="0 1.5708 0"/><geometry><cylinder radius="0.0105357" length="0.00702379"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0.347077 0.0360129 0.0280952" rpy="0 1.5708 0"/><geometry><cylinder radius="0.0105357" length="0.00702379"/></geometry><material name="Accent"/></visual>
  </link>
  <joint name="front_right_hip_joint" type="revolute">
    <parent link="trunk"/><child link="front_right_hip"/>
    <origin xyz="0.234696 -0.0787213 0" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-0.8" upper="0.8" effort="37.7999" velocity="21.6887"/>
    <dynamics damping="0.0814026" friction="0.282483"/>
  </joint>
  <link name="front_right_hip">
    <inertial>
      <origin xyz="0 -0.0140476 0"/><mass value="0.636103"/>
      <inertia ixx="0.000506968" ixy="0" ixz="0" iyy="0.000732667" iyz="0" izz="0.000506968"/>
    </inertial>
    <visual><origin xyz="0 -0.0140476 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0479959" length="0.0515078"/></geometry><material name="Metal"/></visual>
    <collision><origin xyz="0 -0.0140476 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0479959" length="0.0515078"/></geometry></collision>
    <visual><origin xyz="0 -0.0548087 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0304364" length="0.109617"/></geometry><material name="Motor"/></visual>
  </link>
  <joint name="front_right_thigh_joint" type="revolute">
    <parent link="front_right_hip"/><child link="front_right_thigh"/>
    <origin xyz="0 -0.109617 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1" upper="2.6" effort="37.7999" velocity="21.6887"/>
    <dynamics damping="0.0814026" friction="0.282483"/>
  </joint>
  <link name="front_right_thigh">
    <inertial>
      <origin xyz="0 0.0118235 -0.0326093"/><mass value="1.09725"/>
      <inertia ixx="0.00532992" ixy="0" ixz="0" iyy="0.00547672" iyz="-0.000423052" izz="0.000967777"/>
    </inertial>
    <visual><origin xyz="0 0.0163889 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0503372" length="0.0702379"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0.0163889 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0291956" length="0.0803054"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.117063" rpy="0 0 0"/><geometry><box size="0.0468253 0.0318412 0.234126"/></geometry><material name="Shell"/></visual>
    <collision><origin xyz="0 0 -0.117063" rpy="0 0 0"/><geometry><box size="0.0468253 0.0318412 0.234126"/></geometry></collision>
    <visual><origin xyz="0 0 -0.0702379" rpy="0 0 0"/><geometry><box size="0.0655554 0.0346507 0.140476"/></geometry><material name="Shell"/></visual>
  </link>
  <joint name="front_right_shank_joint" type="revolute">
    <parent link="front_right_thigh"/><child link="front_right_shank"/>
    <origin xyz="0 0 -0.234126" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.65" upper="-0.35" effort="68.0616" velocity="21.6887"/>
    <dynamics damping="0.146571" friction="0.508632"/>
  </joint>
  <link name="front_right_shank">
    <inertial>
      <origin xyz="0 0 -0.100583"/><mass value="0.209353"/>
      <inertia ixx="0.00135197" ixy="0" ixz="0" iyy="0.00135406" iyz="0" izz="0.000020508"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0257539" length="0.0365237"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0149373" length="0.0416745"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.0553665" rpy="0 0 0"/><geometry><box size="0.0318412 0.0234126 0.110733"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 -0.123037" rpy="0 0 0"/><geometry><cylinder radius="0.0107698" length="0.246073"/></geometry><material name="Motor"/></visual>
  </link>
  <joint name="front_right_foot_joint" type="fixed">
    <parent link="front_right_shank"/><child link="front_right_foot"/>
    <origin xyz="0 0 -0.246073" rpy="0 0 0"/>
  </joint>
  <link name="front_right_foot">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.0573095"/>
      <inertia ixx="0.0000129334" ixy="0" ixz="0" iyy="0.0000129334" iyz="0" izz="0.0000129334"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0237527"/></geometry><material name="Rubber"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0237527"/></geometry></collision>
  </link>
  <joint name="front_left_hip_joint" type="revolute">
    <parent link="trunk"/><child link="front_left_hip"/>
    <origin xyz="0.234696 0.0787213 0" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" effort="37.7999" velocity="21.6887"/>
    <dynamics damping="0.0814026" friction="0.282483"/>
  </joint>
  <link name="front_left_hip">
    <inertial>
      <origin xyz="0 0.0140476 0"/><mass value="0.636103"/>
      <inertia ixx="0.000506968" ixy="0" ixz="0" iyy="0.000732667" iyz="0" izz="0.000506968"/>
    </inertial>
    <visual><origin xyz="0 0.0140476 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0479959" length="0.0515078"/></geometry><material name="Metal"/></visual>
    <collision><origin xyz="0 0.0140476 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0479959" length="0.0515078"/></geometry></collision>
    <visual><origin xyz="0 0.0548087 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0304364" length="0.109617"/></geometry><material name="Motor"/></visual>
  </link>
  <joint name="front_left_thigh_joint" type="revolute">
    <parent link="front_left_hip"/><child link="front_left_thigh"/>
    <origin xyz="0 0.109617 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1" upper="2.6" effort="37.7999" velocity="21.6887"/>
    <dynamics damping="0.0814026" friction="0.282483"/>
  </joint>
  <link name="front_left_thigh">
    <inertial>
      <origin xyz="0 -0.0118235 -0.0326093"/><mass value="1.09725"/>
      <inertia ixx="0.00532992" ixy="0" ixz="0" iyy="0.00547672" iyz="0.000423052" izz="0.000967777"/>
    </inertial>
    <visual><origin xyz="0 -0.0163889 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0503372" length="0.0702379"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 -0.0163889 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0291956" length="0.0803054"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.117063" rpy="0 0 0"/><geometry><box size="0.0468253 0.0318412 0.234126"/></geometry><material name="Shell"/></visual>
    <collision><origin xyz="0 0 -0.117063" rpy="0 0 0"/><geometry><box size="0.0468253 0.0318412 0.234126"/></geometry></collision>
    <visual><origin xyz="0 0 -0.0702379" rpy="0 0 0"/><geometry><box size="0.0655554 0.0346507 0.140476"/></geometry><material name="Shell"/></visual>
  </link>
  <joint name="front_left_shank_joint" type="revolute">
    <parent link="front_left_thigh"/><child link="front_left_shank"/>
    <origin xyz="0 0 -0.234126" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.65" upper="-0.35" effort="68.0616" velocity="21.6887"/>
    <dynamics damping="0.146571" friction="0.508632"/>
  </joint>
  <link name="front_left_shank">
    <inertial>
      <origin xyz="0 0 -0.100583"/><mass value="0.209353"/>
      <inertia ixx="0.00135197" ixy="0" ixz="0" iyy="0.00135406" iyz="0" izz="0.000020508"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0257539" length="0.0365237"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0149373" length="0.0416745"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.0553665" rpy="0 0 0"/><geometry><box size="0.0318412 0.0234126 0.110733"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 -0.123037" rpy="0 0 0"/><geometry><cylinder radius="0.0107698" length="0.246073"/></geometry><material name="Motor"/></visual>
  </link>
  <joint name="front_left_foot_joint" type="fixed">
    <parent link="front_left_shank"/><child link="front_left_foot"/>
    <origin xyz="0 0 -0.246073" rpy="0 0 0"/>
  </joint>
  <link name="front_left_foot">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.0573095"/>
      <inertia ixx="0.0000129334" ixy="0" ixz="0" iyy="0.0000129334" iyz="0" izz="0.0000129334"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0237527"/></geometry><material name="Rubber"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0237527"/></geometry></collision>
  </link>
  <joint name="rear_right_hip_joint" type="revolute">
    <parent link="trunk"/><child link="rear_right_hip"/>
    <origin xyz="-0.234696 -0.0787213 0" rpy="0 0 0"/>
    <axis xyz="-1 0 0"/>
    <limit lower="-0.8" upper="0.8" effort="37.7999" velocity="21.6887"/>
    <dynamics damping="0.0814026" friction="0.282483"/>
  </joint>
  <link name="rear_right_hip">
    <inertial>
      <origin xyz="0 -0.0140476 0"/><mass value="0.636103"/>
      <inertia ixx="0.000506968" ixy="0" ixz="0" iyy="0.000732667" iyz="0" izz="0.000506968"/>
    </inertial>
    <visual><origin xyz="0 -0.0140476 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0479959" length="0.0515078"/></geometry><material name="Metal"/></visual>
    <collision><origin xyz="0 -0.0140476 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0479959" length="0.0515078"/></geometry></collision>
    <visual><origin xyz="0 -0.0548087 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0304364" length="0.109617"/></geometry><material name="Motor"/></visual>
  </link>
  <joint name="rear_right_thigh_joint" type="revolute">
    <parent link="rear_right_hip"/><child link="rear_right_thigh"/>
    <origin xyz="0 -0.109617 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1" upper="2.6" effort="37.7999" velocity="21.6887"/>
    <dynamics damping="0.0814026" friction="0.282483"/>
  </joint>
  <link name="rear_right_thigh">
    <inertial>
      <origin xyz="0 0.0118235 -0.0326093"/><mass value="1.09725"/>
      <inertia ixx="0.00532992" ixy="0" ixz="0" iyy="0.00547672" iyz="-0.000423052" izz="0.000967777"/>
    </inertial>
    <visual><origin xyz="0 0.0163889 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0503372" length="0.0702379"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0.0163889 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0291956" length="0.0803054"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.117063" rpy="0 0 0"/><geometry><box size="0.0468253 0.0318412 0.234126"/></geometry><material name="Shell"/></visual>
    <collision><origin xyz="0 0 -0.117063" rpy="0 0 0"/><geometry><box size="0.0468253 0.0318412 0.234126"/></geometry></collision>
    <visual><origin xyz="0 0 -0.0702379" rpy="0 0 0"/><geometry><box size="0.0655554 0.0346507 0.140476"/></geometry><material name="Shell"/></visual>
  </link>
  <joint name="rear_right_shank_joint" type="revolute">
    <parent link="rear_right_thigh"/><child link="rear_right_shank"/>
    <origin xyz="0 0 -0.234126" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.65" upper="-0.35" effort="68.0616" velocity="21.6887"/>
    <dynamics damping="0.146571" friction="0.508632"/>
  </joint>
  <link name="rear_right_shank">
    <inertial>
      <origin xyz="0 0 -0.100583"/><mass value="0.209353"/>
      <inertia ixx="0.00135197" ixy="0" ixz="0" iyy="0.00135406" iyz="0" izz="0.000020508"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0257539" length="0.0365237"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="1.5708 0 0"/><geometry><cylinder radius="0.0149373" length="0.0416745"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.0553665" rpy="0 0 0"/><geometry><box size="0.0318412 0.0234126 0.110733"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 -0.123037" rpy="0 0 0"/><geometry><cylinder radius="0.0107698" length="0.246073"/></geometry><material name="Motor"/></visual>
  </link>
  <joint name="rear_right_foot_joint" type="fixed">
    <parent link="rear_right_shank"/><child link="rear_right_foot"/>
    <origin xyz="0 0 -0.246073" rpy="0 0 0"/>
  </joint>
  <link name="rear_right_foot">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.0573095"/>
      <inertia ixx="0.0000129334" ixy="0" ixz="0" iyy="0.0000129334" iyz="0" izz="0.0000129334"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0237527"/></geometry><material name="Rubber"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0237527"/></geometry></collision>
  </link>
  <joint name="rear_left_hip_joint" type="revolute">
    <parent link="trunk"/><child link="rear_left_hip"/>
    <origin xyz="-0.234696 0.0787213 0" rpy="0 0 0"/>
    <axis xyz="1 0 0"/>
    <limit lower="-0.8" upper="0.8" effort="37.7999" velocity="21.6887"/>
    <dynamics damping="0.0814026" friction="0.282483"/>
  </joint>
  <link name="rear_left_hip">
    <inertial>
      <origin xyz="0 0.0140476 0"/><mass value="0.636103"/>
      <inertia ixx="0.000506968" ixy="0" ixz="0" iyy="0.000732667" iyz="0" izz="0.000506968"/>
    </inertial>
    <visual><origin xyz="0 0.0140476 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0479959" length="0.0515078"/></geometry><material name="Metal"/></visual>
    <collision><origin xyz="0 0.0140476 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0479959" length="0.0515078"/></geometry></collision>
    <visual><origin xyz="0 0.0548087 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0304364" length="0.109617"/></geometry><material name="Motor"/></visual>
  </link>
  <joint name="rear_left_thigh_joint" type="revolute">
    <parent link="rear_left_hip"/><child link="rear_left_thigh"/>
    <origin xyz="0 0.109617 0" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-1" upper="2.6" effort="37.7999" velocity="21.6887"/>
    <dynamics damping="0.0814026" friction="0.282483"/>
  </joint>
  <link name="rear_left_thigh">
    <inertial>
      <origin xyz="0 -0.0118235 -0.0326093"/><mass value="1.09725"/>
      <inertia ixx="0.00532992" ixy="0" ixz="0" iyy="0.00547672" iyz="0.000423052" izz="0.000967777"/>
    </inertial>
    <visual><origin xyz="0 -0.0163889 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0503372" length="0.0702379"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 -0.0163889 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0291956" length="0.0803054"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.117063" rpy="0 0 0"/><geometry><box size="0.0468253 0.0318412 0.234126"/></geometry><material name="Shell"/></visual>
    <collision><origin xyz="0 0 -0.117063" rpy="0 0 0"/><geometry><box size="0.0468253 0.0318412 0.234126"/></geometry></collision>
    <visual><origin xyz="0 0 -0.0702379" rpy="0 0 0"/><geometry><box size="0.0655554 0.0346507 0.140476"/></geometry><material name="Shell"/></visual>
  </link>
  <joint name="rear_left_shank_joint" type="revolute">
    <parent link="rear_left_thigh"/><child link="rear_left_shank"/>
    <origin xyz="0 0 -0.234126" rpy="0 0 0"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.65" upper="-0.35" effort="68.0616" velocity="21.6887"/>
    <dynamics damping="0.146571" friction="0.508632"/>
  </joint>
  <link name="rear_left_shank">
    <inertial>
      <origin xyz="0 0 -0.100583"/><mass value="0.209353"/>
      <inertia ixx="0.00135197" ixy="0" ixz="0" iyy="0.00135406" iyz="0" izz="0.000020508"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0257539" length="0.0365237"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 0" rpy="-1.5708 0 0"/><geometry><cylinder radius="0.0149373" length="0.0416745"/></geometry><material name="Accent"/></visual>
    <visual><origin xyz="0 0 -0.0553665" rpy="0 0 0"/><geometry><box size="0.0318412 0.0234126 0.110733"/></geometry><material name="Motor"/></visual>
    <visual><origin xyz="0 0 -0.123037" rpy="0 0 0"/><geometry><cylinder radius="0.0107698" length="0.246073"/></geometry><material name="Motor"/></visual>
  </link>
  <joint name="rear_left_foot_joint" type="fixed">
    <parent link="rear_left_shank"/><child link="rear_left_foot"/>
    <origin xyz="0 0 -0.246073" rpy="0 0 0"/>
  </joint>
  <link name="rear_left_foot">
    <inertial>
      <origin xyz="0 0 0"/><mass value="0.0573095"/>
      <inertia ixx="0.0000129334" ixy="0" ixz="0" iyy="0.0000129334" iyz="0" izz="0.0000129334"/>
    </inertial>
    <visual><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0237527"/></geometry><material name="Rubber"/></visual>
    <collision><origin xyz="0 0 0" rpy="0 0 0"/><geometry><sphere radius="0.0237527"/></geometry></collision>
  </link>
<link name="tail_0"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_0" type="revolute"><parent link="trunk"/><child link="tail_0"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_1"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_1" type="revolute"><parent link="tail_0"/><child link="tail_1"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_2"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_2" type="revolute"><parent link="tail_1"/><child link="tail_2"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_3"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_3" type="revolute"><parent link="tail_2"/><child link="tail_3"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_4"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_4" type="revolute"><parent link="tail_3"/><child link="tail_4"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_5"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_5" type="revolute"><parent link="tail_4"/><child link="tail_5"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_6"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_6" type="revolute"><parent link="tail_5"/><child link="tail_6"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_7"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_7" type="revolute"><parent link="tail_6"/><child link="tail_7"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_8"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_8" type="revolute"><parent link="tail_7"/><child link="tail_8"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_9"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_9" type="revolute"><parent link="tail_8"/><child link="tail_9"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_10"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_10" type="revolute"><parent link="tail_9"/><child link="tail_10"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_11"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_11" type="revolute"><parent link="tail_10"/><child link="tail_11"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_12"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_12" type="revolute"><parent link="tail_11"/><child link="tail_12"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_13"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_13" type="revolute"><parent link="tail_12"/><child link="tail_13"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_14"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_14" type="revolute"><parent link="tail_13"/><child link="tail_14"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_15"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_15" type="revolute"><parent link="tail_14"/><child link="tail_15"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_16"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_16" type="revolute"><parent link="tail_15"/><child link="tail_16"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_17"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_17" type="revolute"><parent link="tail_16"/><child link="tail_17"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_18"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_18" type="revolute"><parent link="tail_17"/><child link="tail_18"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_19"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_19" type="revolute"><parent link="tail_18"/><child link="tail_19"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_20"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_20" type="revolute"><parent link="tail_19"/><child link="tail_20"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_21"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_21" type="revolute"><parent link="tail_20"/><child link="tail_21"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_22"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_22" type="revolute"><parent link="tail_21"/><child link="tail_22"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_23"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_23" type="revolute"><parent link="tail_22"/><child link="tail_23"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_24"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_24" type="revolute"><parent link="tail_23"/><child link="tail_24"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_25"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_25" type="revolute"><parent link="tail_24"/><child link="tail_25"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_26"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_26" type="revolute"><parent link="tail_25"/><child link="tail_26"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_27"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_27" type="revolute"><parent link="tail_26"/><child link="tail_27"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_28"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_28" type="revolute"><parent link="tail_27"/><child link="tail_28"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_29"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_29" type="revolute"><parent link="tail_28"/><child link="tail_29"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_30"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_30" type="revolute"><parent link="tail_29"/><child link="tail_30"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_31"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_31" type="revolute"><parent link="tail_30"/><child link="tail_31"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_32"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_32" type="revolute"><parent link="tail_31"/><child link="tail_32"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_33"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_33" type="revolute"><parent link="tail_32"/><child link="tail_33"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_34"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_34" type="revolute"><parent link="tail_33"/><child link="tail_34"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_35"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_35" type="revolute"><parent link="tail_34"/><child link="tail_35"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_36"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_36" type="revolute"><parent link="tail_35"/><child link="tail_36"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_37"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_37" type="revolute"><parent link="tail_36"/><child link="tail_37"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_38"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_38" type="revolute"><parent link="tail_37"/><child link="tail_38"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_39"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_39" type="revolute"><parent link="tail_38"/><child link="tail_39"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_40"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_40" type="revolute"><parent link="tail_39"/><child link="tail_40"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_41"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_41" type="revolute"><parent link="tail_40"/><child link="tail_41"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_42"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_42" type="revolute"><parent link="tail_41"/><child link="tail_42"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_43"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_43" type="revolute"><parent link="tail_42"/><child link="tail_43"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_44"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_44" type="revolute"><parent link="tail_43"/><child link="tail_44"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_45"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_45" type="revolute"><parent link="tail_44"/><child link="tail_45"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_46"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_46" type="revolute"><parent link="tail_45"/><child link="tail_46"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 0 1"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
<link name="tail_47"><inertial><mass value="0.01"/><inertia ixx="1e-6" iyy="1e-6" izz="1e-6" ixy="0" ixz="0" iyz="0"/></inertial></link>
<joint name="tail_47" type="revolute"><parent link="tail_46"/><child link="tail_47"/><origin xyz="-0.01 0 0.004"/><axis xyz="0 1 0"/><limit lower="-0.5" upper="0.5" effort="2" velocity="10"/></joint>
</robot>
