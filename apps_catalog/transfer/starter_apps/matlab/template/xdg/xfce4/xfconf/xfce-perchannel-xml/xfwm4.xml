<?xml version="1.0" encoding="UTF-8"?>
<!-- One workspace, since there is nothing to switch between them with. -->
<channel name="xfwm4" version="1.0">
  <property name="general" type="empty">
    <property name="button_layout" type="string" value="|HMC"/>
    <property name="workspace_count" type="int" value="1"/>
  </property>
</channel>
