# The UCX of --ucx-prefix is the one to use, whichever version was asked for.
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../../state/ucx-version" PACKAGE_VERSION)
set(PACKAGE_VERSION_COMPATIBLE TRUE)
