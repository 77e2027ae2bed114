cmake_minimum_required(VERSION 3.21)
project(glow NONE)

find_program(SHADERGEN shadergen REQUIRED)

set(stem "${CMAKE_CURRENT_BINARY_DIR}/gles300/glow")
add_custom_command(
  OUTPUT "${stem}.frag" "${stem}.json"
  COMMAND "${SHADERGEN}" build shaders/glow.glsl -t gles300
          -o "${CMAKE_CURRENT_BINARY_DIR}" --depfile "${stem}.d"
  DEPFILE "${stem}.d"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  VERBATIM
)
add_custom_target(shaders ALL DEPENDS "${stem}.frag")
