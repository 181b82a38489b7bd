<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/drawtime/Drawtime">
    <file>code-pane.ui</file>
    <file>code-view.ui</file>
    <file>counter-picker.ui</file>
    <file>details-pane.ui</file>
    <file>formula-editor.ui</file>
    <file>frames-pane.ui</file>
    <file>launch-form.ui</file>
    <file>live-options.ui</file>
    <file>main-menu.ui</file>
    <file>options-row.ui</file>
    <file>output-pane.ui</file>
    <file>pipeline-pane.ui</file>
    <file>pipelines-page.ui</file>
    <file>overview-page.ui</file>
    <file>session-header.ui</file>
    <file>session-page.ui</file>
    <file>start-page.ui</file>
    <file>summary-pane.ui</file>
    <file>tree-pane.ui</file>
    <file>window.ui</file>
    <file alias="gtk/help-overlay.ui">help-overlay.ui</file>
    <file>style.css</file>
  </gresource>
  <gresource prefix="/org/drawtime/Drawtime/icons/scalable/apps">
    <file>org.drawtime.Drawtime.svg</file>
    <file>org.drawtime.Drawtime-symbolic.svg</file>
  </gresource>
  <gresource prefix="/org/drawtime/Drawtime/icons/scalable/actions">
    <file>drawtime-barriers-symbolic.svg</file>
    <file>drawtime-counters-symbolic.svg</file>
    <file>drawtime-memory-symbolic.svg</file>
    <file>drawtime-overview-symbolic.svg</file>
    <file>drawtime-pipelines-symbolic.svg</file>
  </gresource>
</gresources>
