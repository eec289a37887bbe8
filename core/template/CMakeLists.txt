# Optional: a sweep that names my_plugin.cu compiles it by itself. This builds my_plugin.so, for a sweep that says
# `plugin: my_plugin` and runs with `--plugin-path build`:
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=<where warpsweep is installed> && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(my_plugin LANGUAGES CXX)

find_package(warpsweep REQUIRED)
warpsweep_add_plugin(my_plugin my_plugin.cu)
