counter_texts = configure_file(
  input: shipped_formula_files,
  output: 'counter-texts.c',
  command: [find_program('counter-texts.py'), '@INPUT@'],
  capture: true,
)
catalogues = import('i18n').gettext(
  meson.project_name(),
  preset: 'glib',
  args: [
    '--add-comments=Translators',
    '--add-location=file',
    '--keyword=drt_stream_note:2',
    '--keyword=drt_stream_note_incident:2',
    meson.current_build_dir() / 'counter-texts.c',
  ],
)[0]
