- id: shadergen-check
  name: generated shaders are up to date
  entry: shadergen build --check
  language: python
  pass_filenames: false
  # A source may include a file of any name, and a removed file is not among those committed.
  always_run: true
