<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-drawtime-session">
    <comment>Drawtime session</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="org.drawtime.Drawtime"/>
    <glob pattern="*.drawtime"/>
  </mime-type>
</mime-info>
