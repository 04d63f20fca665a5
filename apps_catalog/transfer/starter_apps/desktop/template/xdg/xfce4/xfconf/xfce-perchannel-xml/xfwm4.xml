<?xml version="1.0" encoding="UTF-8"?>
<!-- Shadows and transparency only slow a remote screen. -->
<channel name="xfwm4" version="1.0">
  <property name="general" type="empty">
    <property name="use_compositing" type="bool" value="false"/>
  </property>
</channel>
