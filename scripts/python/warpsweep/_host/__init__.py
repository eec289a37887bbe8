"""The processes in which a sweep's Python functions are inspected, compiled and measured.

`server` imports the large libraries once, and forks the others. Their requests come from core/compile/functions.cpp
and core/worker/variants/function.cpp.
"""
