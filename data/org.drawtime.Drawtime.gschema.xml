<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="drawtime">
  <schema id="org.drawtime.Drawtime" path="/org/drawtime/Drawtime/">
    <key name="global-shortcuts" type="b">
      <default>false</default>
      <summary>Whether to ask the desktop for keys that work over a fullscreen game</summary>
    </key>
    <key name="pane-positions" type="a{sv}">
      <default>{}</default>
      <summary>Where the dividers between panes were left, in pixels</summary>
    </key>
    <key name="pinned-counters" type="as">
      <default>[]</default>
      <summary>The ids of the counters whose graphs are pinned to the timeline</summary>
    </key>
    <key name="recent-hosts" type="as">
      <default>[]</default>
      <summary>Other machines, as given to ssh, the latest last</summary>
    </key>
    <key name="recent-launches" type="aa{sv}">
      <default>[]</default>
      <summary>Recent launches, the latest first</summary>
    </key>
    <key name="side-panel" type="b">
      <default>true</default>
      <summary>Whether the side panel is shown</summary>
    </key>
    <key name="window-state" type="(iib)">
      <default>(1280, 820, false)</default>
      <summary>The window’s width and height, and whether it is maximized</summary>
    </key>
  </schema>
</schemalist>
