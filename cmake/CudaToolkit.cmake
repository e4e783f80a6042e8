# In a project that requires CMake 3.25, that version's FindCUDAToolkit fails on toolkits without
# nvToolsExt, such as CUDA 13.
block(SCOPE_FOR VARIABLES)
  set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
  find_package(CUDAToolkit 12 REQUIRED)
endblock()
