cmake_minimum_required(VERSION 3.21)
project(example C)

add_compile_options(-g)
list(APPEND CMAKE_C_COMPILE_OBJECT "ctfconvert --exclude-from-link <OBJECT>")

add_executable(prog main.c trace.c)
add_custom_command(TARGET prog POST_BUILD COMMAND_EXPAND_LISTS
  COMMAND ctfmerge -o $<TARGET_FILE:prog> $<TARGET_OBJECTS:prog>)
