# Read after each project() of a wheel job, on a system where CMake leaves out lib64.
set_property(GLOBAL PROPERTY FIND_LIBRARY_USE_LIB64_PATHS TRUE)
if(NOT DEFINED CMAKE_INSTALL_LIBDIR)
  set(CMAKE_INSTALL_LIBDIR lib64 CACHE PATH "Where libraries are installed")
endif()
file(APPEND "${CMAKE_CURRENT_LIST_DIR}/../../state/shims" "lib64\n")
