if not get_option('gui')
  subdir_done()
endif

gnome = import('gnome')
datadir = get_option('datadir')

install_data('icons' / app_id + '.svg', install_dir: datadir / 'icons/hicolor/scalable/apps')
install_data('icons' / app_id + '-symbolic.svg', install_dir: datadir / 'icons/hicolor/symbolic/apps')
install_data(app_id + '.mime.xml', rename: app_id + '.xml', install_dir: datadir / 'mime/packages')
install_data(app_id + '.gschema.xml', install_dir: datadir / 'glib-2.0/schemas')

desktop_file = import('i18n').merge_file(
  input: app_id + '.desktop.in',
  output: app_id + '.desktop',
  type: 'desktop',
  po_dir: '../po',
  install: true,
  install_dir: datadir / 'applications',
)

# For the window in the build tree.
compiled_schemas = gnome.compile_schemas(depend_files: app_id + '.gschema.xml')

gnome.post_install(glib_compile_schemas: true, gtk_update_icon_cache: true)
meson.add_install_script(
  'sh', '-c',
  '[ -n "$DESTDIR" ] || { update-mime-database "$1/mime"; update-desktop-database "$1/applications"; } || true',
  'sh', prefix / datadir,
)
