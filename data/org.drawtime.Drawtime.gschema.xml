<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="drawtime">
  <schema id="org.drawtime.Drawtime" path="/org/drawtime/Drawtime/">
    <key name="pinned-counters" type="as">
      <default>[]</default>
      <summary>The ids of the counters whose graphs are pinned to the timeline</summary>
    </key>
    <key name="recent-launches" type="aa{sv}">
      <default>[]</default>
      <summary>Recent launches, the latest first</summary>
    </key>
    <key name="window-state" type="(iib)">
      <default>(1280, 820, false)</default>
      <summary>The window’s width and height, and whether it is maximized</summary>
    </key>
  </schema>
</schemalist>
