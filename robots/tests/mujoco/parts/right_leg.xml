<mujocoinclude>
  <body name="right_thigh">
    <joint name="right_hip" limited="false"/>
    <geom name="right_thigh" type="box" fromto="0 0 -0.35 0 0 0"/>
    <frame pos="0 0 -0.35" euler="0 3 0" childclass="knee">
      <geom name="right_kneecap" type="sphere" pos="0.03 0 0"/>
      <body name="right_shin">
        <joint name="right_knee"/>
        <inertial pos="0 0 -0.15" euler="10 20 30" mass="1.5" diaginertia="0.02 0.021 0.003"/>
        <body name="right_foot" pos="0 0 -0.33" childclass="robot">
          <joint name="right_ankle" ref="-10"/>
          <geom name="right_sole" class="sole" quat="1 0 0 0"/>
        </body>
      </body>
    </frame>
  </body>
</mujocoinclude>
