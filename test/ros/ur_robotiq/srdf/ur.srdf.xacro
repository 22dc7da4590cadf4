<robot xmlns:xacro="http://wiki.ros.org/xacro" name="ur">
  <xacro:include filename="$(find ur_moveit_config)/srdf/ur_macro.srdf.xacro"/>
  <xacro:ur_srdf/>
  <xacro:property name="parts" value="${'knuckle finger inner_knuckle finger_tip'.split()}"/>
  <xacro:macro name="never_collide" params="links">
    <xacro:if value="${len(links) > 1}">
      <xacro:pairs one="${links[0]}" others="${links[1:]}"/>
      <xacro:never_collide links="${links[1:]}"/>
    </xacro:if>
  </xacro:macro>
  <xacro:macro name="pairs" params="one others">
    <xacro:if value="${len(others) > 0}">
      <disable_collisions link1="${one}" link2="${others[0]}" reason="Never"/>
      <xacro:pairs one="${one}" others="${others[1:]}"/>
    </xacro:if>
  </xacro:macro>
  <xacro:never_collide links="${['wrist_3_link', 'robotiq_85_base_link']
    + ['robotiq_85_left_' + part + '_link' for part in parts]
    + ['robotiq_85_right_' + part + '_link' for part in parts]}"/>
</robot>
