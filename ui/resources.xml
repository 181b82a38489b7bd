<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/drawtime/Drawtime">
    <file>code-pane.ui</file>
    <file>code-view.ui</file>
    <file>counter-picker.ui</file>
    <file>detail-bar.ui</file>
    <file>details-pane.ui</file>
    <file>doctor-dialog.ui</file>
    <file>export-dialog.ui</file>
    <file>formula-editor.ui</file>
    <file>frames-pane.ui</file>
    <file>live-options.ui</file>
    <file>list-page.ui</file>
    <file>main-menu.ui</file>
    <file>marks-pane.ui</file>
    <file>output-pane.ui</file>
    <file>pipeline-pane.ui</file>
    <file>pipelines-page.ui</file>
    <file>overview-page.ui</file>
    <file>preferences-dialog.ui</file>
    <file>session-header.ui</file>
    <file>session-page.ui</file>
    <file>summary-pane.ui</file>
    <file>traces-button.ui</file>
    <file>tree-pane.ui</file>
    <file>window.ui</file>
    <file alias="about-session.ui">library/about-session.ui</file>
    <file alias="clean-up.ui">library/clean-up.ui</file>
    <file alias="copy-dialog.ui">library/copy-dialog.ui</file>
    <file alias="library-view.ui">library/library-view.ui</file>
    <file alias="launch-form.ui">start/launch-form.ui</file>
    <file alias="changes-view.ui">compare/changes-view.ui</file>
    <file alias="comparison-page.ui">compare/comparison-page.ui</file>
    <file alias="machine-button.ui">start/machine-button.ui</file>
    <file alias="options-row.ui">start/options-row.ui</file>
    <file alias="running-list.ui">start/running-list.ui</file>
    <file alias="start-page.ui">start/start-page.ui</file>
    <file alias="instruction-view.ui">waves/instruction-view.ui</file>
    <file alias="trace-overview.ui">waves/trace-overview.ui</file>
    <file alias="waves-page.ui">waves/waves-page.ui</file>
    <file alias="gtk/help-overlay.ui">help-overlay.ui</file>
    <file>high-contrast.css</file>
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
    <file>drawtime-targets-symbolic.svg</file>
    <file>drawtime-waves-symbolic.svg</file>
  </gresource>
</gresources>
