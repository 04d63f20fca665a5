<?xml version="1.0" encoding="UTF-8"?>
<!-- There is no panel to bring a window back from, so nothing can be minimized. -->
<channel name="xfwm4" version="1.0">
  <property name="general" type="empty">
    <property name="button_layout" type="string" value="|MC"/>
    <property name="workspace_count" type="int" value="1"/>
  </property>
</channel>
