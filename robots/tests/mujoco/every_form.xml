<!-- A biped that uses each way of writing a pose, a shape, a mass and an actuator. -->
<mujoco model="every form">
  <compiler eulerseq="zYx" meshdir="parts"/>
  <option timestep="0.005" impratio="10"><flag eulerdamp="disable"/></option>
  <include file="parts/defaults.xml"/>
  <asset>
    <mesh file="wedge.obj" scale="0.1 0.2 -0.1"/>
  </asset>
  <worldbody>
    <geom name="floor" type="plane" size="0 0 1"/>
    <body name="ball" pos="2 0 1">
      <freejoint/>
      <geom size="0.1"/>
    </body>
    <body name="pelvis" pos="0 0 0.8" euler="10 5 -3" childclass="robot">
      <freejoint/>
      <geom name="pelvis" type="box" size="0.08 0.12 0.05" axisangle="1 2 3 20"/>
      <geom name="belly" type="ellipsoid" size="0.05 0.09 0.07" pos="0.02 0 0.1" euler="20 30 40" mass="2"/>
      <geom name="paint" size="0.2" group="7" contype="0" conaffinity="0"/>
      <body name="pack" pos="-0.1 0 0.05" zaxis="0 0 -1">
        <geom type="mesh" mesh="wedge" pos="0 0.01 0"/>
        <site name="sensor" pos="0.01 0.02 0.03"/>
      </body>
      <body name="left_thigh" pos="0 0.1 -0.05" xyaxes="1 0.1 0 0.2 1 0.1">
        <joint name="left_hip_roll" axis="2 0 0" pos="0 -0.02 0.01" range="-25 25"/>
        <joint name="left_hip_pitch" pos="0.01 0 -0.02" ref="15" stiffness="0.5" springref="-20"/>
        <geom name="left_thigh" fromto="0 0 0 0.01 0.02 -0.35"/>
        <body name="left_shin" pos="0 0 -0.35" zaxis="0.1 0 1">
          <inertial pos="0 0.01 -0.15" mass="1.5" fullinertia="0.02 0.021 0.003 0.0001 -0.0005 0.0002"/>
          <geom name="left_shin" type="cylinder" fromto="0 0 0 0 0 -0.3"/>
          <body name="left_foot" pos="0 0 -0.33">
            <joint name="left_ankle" actuatorfrcrange="-30 30"/>
            <geom name="left_sole" class="sole"/>
          </body>
          <joint name="left_knee" class="knee" pos="0 0 0.02"/>
        </body>
      </body>
      <frame pos="0 -0.1 -0.05" quat="2 0 0 0.1">
        <include file="parts/right_leg.xml"/>
      </frame>
    </body>
  </worldbody>
  <contact>
    <pair geom1="floor" geom2="left_sole"/>
    <pair geom1="right_sole" geom2="floor"/>
    <pair geom1="floor" geom2="left_shin"/>
    <pair geom1="floor" geom2="pelvis"/>
  </contact>
  <actuator>
    <velocity joint="left_hip_roll" kv="0.4" gear="2"/>
    <position joint="left_hip_roll" class="robot"/>
    <position joint="left_hip_pitch" kp="80" dampratio="0.7"/>
    <general joint="left_knee" class="knee" biasprm="0 -90"/>
    <motor joint="left_ankle" gear="20" ctrlrange="-2 2"/>
    <general joint="right_hip" gainprm="10" biastype="affine" biasprm="0 -10 -0.2" gear="2" forcerange="-30 30"/>
    <motor joint="right_knee" class="robot" gear="-25" ctrlrange="-1 1"/>
    <position joint="right_ankle" class="knee" kv="1"/>
  </actuator>
  <sensor>
    <gyro site="sensor"/>
  </sensor>
  <keyframe>
    <key name="home" qpos="2 0 1 1 0 0 0  0 0 0.75 1 0 0.02 0  0.05 -0.1 0.6 -0.3 -0.3 0.6 -0.3"/>
    <key name="lying" qpos="2 0 1 1 0 0 0  0 0 0.1 1 0 1 0  0 0 0 0 0 0 0"/>
  </keyframe>
</mujoco>
