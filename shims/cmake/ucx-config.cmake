# What find_package(ucx) reads under --ucx-prefix. The prefix's own file names the folder that
# it was first installed in, which need not exist here.
get_filename_component(_ucx_job "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
file(APPEND "${_ucx_job}/state/shims" "ucx-prefix\n")

set(UCX_INCLUDE_DIRS "${_ucx_job}/ucx/include")
set(UCX_LIBRARIES "${_ucx_job}/ucx/lib")
foreach(_ucx_part ucs uct ucp)
  if(NOT TARGET ucx::${_ucx_part})
    add_library(ucx::${_ucx_part} SHARED IMPORTED)
    set_target_properties(
      ucx::${_ucx_part}
      PROPERTIES IMPORTED_LOCATION "${UCX_LIBRARIES}/lib${_ucx_part}.so.0"
                 IMPORTED_SONAME "lib${_ucx_part}.so.0"
                 INTERFACE_INCLUDE_DIRECTORIES "${UCX_INCLUDE_DIRS}"
    )
  endif()
endforeach()
