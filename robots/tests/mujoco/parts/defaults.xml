<mujoco>
  <default>
    <joint axis="0 1 0" range="-90 90"/>
    <pair friction="0.7 0.7"/>
    <default class="robot">
      <joint damping="0.1" armature="0.02" frictionloss="0.05"/>
      <geom type="capsule" size="0.04 0.1 0.02" density="800" euler="0 0 5"/>
      <position kp="60" kv="2" forcerange="-70 70"/>
      <default class="knee">
        <joint range="0 140" damping="0.3"/>
        <general gainprm="90"/>
      </default>
      <default class="sole">
        <geom type="box" size="0.1 0.04" pos="0.03 0 -0.03"/>
      </default>
    </default>
  </default>
</mujoco>
