# CUDA 12.4 and glibc 2.28 make one package that runs on drivers of CUDA 12.4 or later, from RHEL 8 on.
cuda_compiler: [cuda-nvcc]
cuda_compiler_version: ["12.4"]
c_compiler_version: ["12"]
cxx_compiler_version: ["12"]
c_stdlib: [sysroot]
c_stdlib_version: ["2.28"]
