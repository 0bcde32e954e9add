<?xml version="1.0"?>
<!-- Ten pairs of legs with three joints each. -->
<robot name="centipede">
<link name="trunk"><inertial><origin xyz="0 0 0"/><mass value="12"/><inertia ixx="0.04" iyy="2.26" izz="2.28" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><box size="1.5 0.18 0.08"/></geometry></collision></link>
<joint name="left_0_hip" type="revolute"><parent link="trunk"/><child link="left_0_hip"/><origin xyz="0.72 0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="left_0_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="left_0_thigh" type="revolute"><parent link="left_0_hip"/><child link="left_0_thigh"/><origin xyz="0 0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="left_0_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="left_0_shank" type="revolute"><parent link="left_0_thigh"/><child link="left_0_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="left_0_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="right_0_hip" type="revolute"><parent link="trunk"/><child link="right_0_hip"/><origin xyz="0.72 -0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="right_0_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="right_0_thigh" type="revolute"><parent link="right_0_hip"/><child link="right_0_thigh"/><origin xyz="0 -0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="right_0_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="right_0_shank" type="revolute"><parent link="right_0_thigh"/><child link="right_0_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="right_0_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="left_1_hip" type="revolute"><parent link="trunk"/><child link="left_1_hip"/><origin xyz="0.56 0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="left_1_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="left_1_thigh" type="revolute"><parent link="left_1_hip"/><child link="left_1_thigh"/><origin xyz="0 0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="left_1_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="left_1_shank" type="revolute"><parent link="left_1_thigh"/><child link="left_1_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="left_1_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="right_1_hip" type="revolute"><parent link="trunk"/><child link="right_1_hip"/><origin xyz="0.56 -0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="right_1_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="right_1_thigh" type="revolute"><parent link="right_1_hip"/><child link="right_1_thigh"/><origin xyz="0 -0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="right_1_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="right_1_shank" type="revolute"><parent link="right_1_thigh"/><child link="right_1_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="right_1_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="left_2_hip" type="revolute"><parent link="trunk"/><child link="left_2_hip"/><origin xyz="0.40 0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="left_2_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="left_2_thigh" type="revolute"><parent link="left_2_hip"/><child link="left_2_thigh"/><origin xyz="0 0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="left_2_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="left_2_shank" type="revolute"><parent link="left_2_thigh"/><child link="left_2_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="left_2_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="right_2_hip" type="revolute"><parent link="trunk"/><child link="right_2_hip"/><origin xyz="0.40 -0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="right_2_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="right_2_thigh" type="revolute"><parent link="right_2_hip"/><child link="right_2_thigh"/><origin xyz="0 -0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="right_2_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="right_2_shank" type="revolute"><parent link="right_2_thigh"/><child link="right_2_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="right_2_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="left_3_hip" type="revolute"><parent link="trunk"/><child link="left_3_hip"/><origin xyz="0.24 0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="left_3_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="left_3_thigh" type="revolute"><parent link="left_3_hip"/><child link="left_3_thigh"/><origin xyz="0 0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="left_3_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="left_3_shank" type="revolute"><parent link="left_3_thigh"/><child link="left_3_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="left_3_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="right_3_hip" type="revolute"><parent link="trunk"/><child link="right_3_hip"/><origin xyz="0.24 -0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="right_3_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="right_3_thigh" type="revolute"><parent link="right_3_hip"/><child link="right_3_thigh"/><origin xyz="0 -0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="right_3_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="right_3_shank" type="revolute"><parent link="right_3_thigh"/><child link="right_3_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="right_3_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="left_4_hip" type="revolute"><parent link="trunk"/><child link="left_4_hip"/><origin xyz="0.08 0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="left_4_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="left_4_thigh" type="revolute"><parent link="left_4_hip"/><child link="left_4_thigh"/><origin xyz="0 0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="left_4_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="left_4_shank" type="revolute"><parent link="left_4_thigh"/><child link="left_4_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="left_4_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="right_4_hip" type="revolute"><parent link="trunk"/><child link="right_4_hip"/><origin xyz="0.08 -0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="right_4_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="right_4_thigh" type="revolute"><parent link="right_4_hip"/><child link="right_4_thigh"/><origin xyz="0 -0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="right_4_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="right_4_shank" type="revolute"><parent link="right_4_thigh"/><child link="right_4_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="right_4_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="left_5_hip" type="revolute"><parent link="trunk"/><child link="left_5_hip"/><origin xyz="-0.08 0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="left_5_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="left_5_thigh" type="revolute"><parent link="left_5_hip"/><child link="left_5_thigh"/><origin xyz="0 0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="left_5_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="left_5_shank" type="revolute"><parent link="left_5_thigh"/><child link="left_5_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="left_5_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="right_5_hip" type="revolute"><parent link="trunk"/><child link="right_5_hip"/><origin xyz="-0.08 -0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="right_5_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="right_5_thigh" type="revolute"><parent link="right_5_hip"/><child link="right_5_thigh"/><origin xyz="0 -0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="right_5_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="right_5_shank" type="revolute"><parent link="right_5_thigh"/><child link="right_5_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="right_5_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="left_6_hip" type="revolute"><parent link="trunk"/><child link="left_6_hip"/><origin xyz="-0.24 0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="left_6_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="left_6_thigh" type="revolute"><parent link="left_6_hip"/><child link="left_6_thigh"/><origin xyz="0 0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="left_6_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="left_6_shank" type="revolute"><parent link="left_6_thigh"/><child link="left_6_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="left_6_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="right_6_hip" type="revolute"><parent link="trunk"/><child link="right_6_hip"/><origin xyz="-0.24 -0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="right_6_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="right_6_thigh" type="revolute"><parent link="right_6_hip"/><child link="right_6_thigh"/><origin xyz="0 -0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="right_6_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="right_6_shank" type="revolute"><parent link="right_6_thigh"/><child link="right_6_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="right_6_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="left_7_hip" type="revolute"><parent link="trunk"/><child link="left_7_hip"/><origin xyz="-0.40 0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="left_7_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="left_7_thigh" type="revolute"><parent link="left_7_hip"/><child link="left_7_thigh"/><origin xyz="0 0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="left_7_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="left_7_shank" type="revolute"><parent link="left_7_thigh"/><child link="left_7_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="left_7_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="right_7_hip" type="revolute"><parent link="trunk"/><child link="right_7_hip"/><origin xyz="-0.40 -0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="right_7_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="right_7_thigh" type="revolute"><parent link="right_7_hip"/><child link="right_7_thigh"/><origin xyz="0 -0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="right_7_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="right_7_shank" type="revolute"><parent link="right_7_thigh"/><child link="right_7_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="right_7_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="left_8_hip" type="revolute"><parent link="trunk"/><child link="left_8_hip"/><origin xyz="-0.56 0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="left_8_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="left_8_thigh" type="revolute"><parent link="left_8_hip"/><child link="left_8_thigh"/><origin xyz="0 0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="left_8_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="left_8_shank" type="revolute"><parent link="left_8_thigh"/><child link="left_8_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="left_8_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="right_8_hip" type="revolute"><parent link="trunk"/><child link="right_8_hip"/><origin xyz="-0.56 -0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="right_8_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="right_8_thigh" type="revolute"><parent link="right_8_hip"/><child link="right_8_thigh"/><origin xyz="0 -0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="right_8_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="right_8_shank" type="revolute"><parent link="right_8_thigh"/><child link="right_8_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="right_8_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="left_9_hip" type="revolute"><parent link="trunk"/><child link="left_9_hip"/><origin xyz="-0.72 0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="left_9_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="left_9_thigh" type="revolute"><parent link="left_9_hip"/><child link="left_9_thigh"/><origin xyz="0 0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="left_9_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="left_9_shank" type="revolute"><parent link="left_9_thigh"/><child link="left_9_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="left_9_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
<joint name="right_9_hip" type="revolute"><parent link="trunk"/><child link="right_9_hip"/><origin xyz="-0.72 -0.1 0"/><axis xyz="1 0 0"/>
  <limit lower="-0.7" upper="0.7" effort="12" velocity="20"/></joint>
<link name="right_9_hip"><inertial><origin xyz="0 0 0"/><mass value="0.2"/><inertia ixx="0.0001" iyy="0.0001" izz="0.0001" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><geometry><sphere radius="0.03"/></geometry></collision></link>
<joint name="right_9_thigh" type="revolute"><parent link="right_9_hip"/><child link="right_9_thigh"/><origin xyz="0 -0.05 0"/><axis xyz="0 1 0"/>
  <limit lower="-1" upper="2.5" effort="12" velocity="20"/></joint>
<link name="right_9_thigh"><inertial><origin xyz="0 0 -0.05"/><mass value="0.25"/><inertia ixx="0.0006" iyy="0.0006" izz="5e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.09"/><geometry><box size="0.02 0.02 0.18"/></geometry></collision></link>
<joint name="right_9_shank" type="revolute"><parent link="right_9_thigh"/><child link="right_9_shank"/><origin xyz="0 0 -0.18"/><axis xyz="0 1 0"/>
  <limit lower="-2.6" upper="-0.4" effort="12" velocity="20"/></joint>
<link name="right_9_shank"><inertial><origin xyz="0 0 -0.09"/><mass value="0.08"/><inertia ixx="0.0003" iyy="0.0003" izz="1e-05" ixy="0" ixz="0" iyz="0"/></inertial>
  <collision><origin xyz="0 0 -0.18"/><geometry><sphere radius="0.02"/></geometry></collision></link>
</robot>
