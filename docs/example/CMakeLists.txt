cmake_minimum_required(VERSION 3.21)
project(example C)

add_compile_options(-g)
add_library(trace STATIC trace.c)
add_executable(prog main.c)
target_link_libraries(prog trace)
add_custom_command(TARGET prog POST_BUILD COMMAND ctfconvert $<TARGET_FILE:prog>)
